// Package quiz asks questions and scores the answers.
package quiz

import (
	"context"
	"log/slog"

	"github.com/rankcast/rankcast/rank"
)

// A Master runs the quizzes of a node.
type Master struct{}

// New returns a master.
func New(*rank.Engine, *slog.Logger) *Master { return &Master{} }

// Run does the background work until ctx ends.
func (*Master) Run(context.Context) {}
