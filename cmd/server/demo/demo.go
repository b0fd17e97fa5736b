// Package demo makes sample boards and plays on them, through the API, as any client would.
package demo

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/web/client"
)

type object = map[string]any

// A game is a sample board, and what happens on it.
type game struct {
	name     string
	settings object

	// seed fills a new board. step then runs repeatedly, with an average pause of interval.
	seed     func(context.Context, *boardClient) error
	step     func(context.Context, *boardClient) error
	interval time.Duration
}

// A boardClient makes calls about one board.
type boardClient struct {
	server *client.Client
	url    string // of the server
	name   string
}

func (b *boardClient) call(ctx context.Context, method, path string, body, reply any) error {
	return b.server.Call(ctx, method, "/v1/boards/"+b.name+path, body, reply)
}

func (b *boardClient) post(ctx context.Context, scores ...client.Score) error {
	_, err := b.server.SubmitAll(ctx, b.name, scores)
	return err
}

// A Demo plays the sample games on one server.
type Demo struct {
	boards map[*game]*boardClient
	log    *slog.Logger
}

// Open creates the sample boards that the server at url lacks. If a user's own board has the name of a sample, the demo
// leaves it alone.
func Open(ctx context.Context, url string, adminKey func() string, log *slog.Logger) (*Demo, error) {
	server, err := client.New(client.Config{URL: url, KeyFunc: adminKey, Patience: 5 * time.Second})
	if err != nil {
		return nil, err
	}
	d := &Demo{boards: map[*game]*boardClient{}, log: log}
	for _, g := range games() {
		b := &boardClient{server, url, g.name}
		var found object
		err := b.call(ctx, http.MethodGet, "", nil, &found)
		if client.HasCode(err, rank.CodeNoBoard) {
			if err = b.call(ctx, http.MethodPut, "", g.settings, &found); err == nil {
				err = g.seed(ctx, b)
			}
		}
		switch {
		case err != nil:
			return nil, err
		case found["title"] == g.settings["title"]:
			d.boards[g] = b
		default:
			log.WarnContext(ctx, "the demo leaves a board alone, as it is not the demo's", "board", g.name)
		}
	}
	return d, nil
}

// Run plays until ctx ends.
func (d *Demo) Run(ctx context.Context) {
	var group sync.WaitGroup
	for g, b := range d.boards {
		group.Go(func() { d.play(ctx, g, b) })
	}
	group.Wait()
}

// play runs one game's steps until ctx ends or its board is deleted.
func (d *Demo) play(ctx context.Context, g *game, b *boardClient) {
	for backoff := time.Duration(0); ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(backoff + g.interval/2 + rand.N(g.interval)):
		}
		switch err := g.step(ctx, b); {
		case err == nil:
			backoff = 0
		case client.HasCode(err, rank.CodeNoBoard) || ctx.Err() != nil:
			return
		default:
			d.log.WarnContext(ctx, "a turn of the demo failed", "board", g.name, "error", err)
			backoff = 5 * time.Second
		}
	}
}
