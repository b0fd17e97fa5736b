package rank

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank/internal/board"
)

// A State is a small value that a feature keeps in each board's record, such as what a setting used to be.
// Clients do not see it. Like a setting, it binds every node, and an op reads it without a call to the store.
type State[T any] struct {
	Name string

	// Next returns the value for a new revision of a board, or nil for none. Before is nil for a new board.
	Next func(before, after *Board) *T
}

// Register adds the state to an engine.
func (s State[T]) Register(h *Host) {
	h.catalog.OnRevise = append(h.catalog.OnRevise, func(before, after *Board) (err error) {
		var text jsontext.Value
		if value := s.Next(before, after); value != nil {
			text, err = json.Marshal(value, json.Deterministic(true))
		}
		after.SetState(s.Name, text)
		return err
	})
}

// Of returns a board's value, or nil if it has none. It decodes JSON at each call.
func (s State[T]) Of(b *Board) (value *T) {
	if text := b.FeatureState[s.Name]; text != nil {
		_ = json.Unmarshal(text, &value) // written by Register's hook
	}
	return value
}

// Cached returns what compute gives for a board, and keeps it for as long as the node keeps that revision.
// Use it for a setting that every score needs. The key is of a type of the caller's own, as for a context's value.
func Cached[T any](b *Board, key any, compute func(*Board) T) T { return board.Cached(b, key, compute) }
