package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"github.com/rankcast/rankcast/cmd/server/servertest"
)

const (
	// Ids have one width, so that the bytes of a request can be changed in place.
	playerDigits, maxPlayers = 8, 100_000_000

	// The first players lead by more than anyone gains in a run.
	leaders, lead = 10, 1_000_000_000

	pageSize = 1000 // the most that a batch or a page holds
)

func playerID(player int) string { return fmt.Sprintf("p%0*d", playerDigits, player) }

// A board is one on the server, and the scores that it must hold.
type board struct {
	path   string
	scores []atomic.Int64 // by player
}

type entry struct {
	Player string `json:"player"`
	Score  int64  `json:"score"`
	Rank   int    `json:"rank,omitzero"`
}

type page struct {
	Total   int     `json:"total"`
	Entries []entry `json:"entries"`
}

// newBoard creates a board, and gives its players the same random scores in every run.
func newBoard(ctx context.Context, node *servertest.Node, name, settings string, players int) (*board, error) {
	b := &board{"/v1/boards/" + name, make([]atomic.Int64, players)}
	if err := ask(ctx, node, http.MethodPut, b.path, []byte(settings), &struct{}{}); err != nil {
		return nil, err
	}
	random := rand.New(rand.NewPCG(1, 2))
	return b, b.addToAll(ctx, node, func(player int) int64 {
		if player < leaders {
			return lead + int64(player)
		}
		return random.Int64N(int64(players))
	})
}

// addToAll posts a score for every player, in batches.
func (b *board) addToAll(ctx context.Context, node *servertest.Node, score func(player int) int64) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(2)
	for first := 0; first < len(b.scores) && ctx.Err() == nil; first += pageSize {
		batch := make([]entry, min(pageSize, len(b.scores)-first))
		for i := range batch {
			batch[i] = entry{Player: playerID(first + i), Score: score(first + i)}
			b.scores[first+i].Add(batch[i].Score)
		}
		group.Go(func() error { return b.post(ctx, node, batch) })
	}
	return group.Wait()
}

func (b *board) post(ctx context.Context, node *servertest.Node, batch []entry) error {
	body, err := json.Marshal(map[string][]entry{"scores": batch})
	if err != nil {
		return err
	}
	var reply struct {
		Failed int `json:"failed"`
	}
	if err := ask(ctx, node, http.MethodPost, b.path+"/scores/batch", body, &reply); err != nil {
		return err
	}
	if reply.Failed > 0 {
		return fmt.Errorf("%d scores of a batch were refused", reply.Failed)
	}
	return nil
}

// verify reads the whole board from node, and checks every row's score, place and rank.
func (b *board) verify(ctx context.Context, node *servertest.Node) error {
	var previous entry
	for offset := 0; offset < len(b.scores); offset += pageSize {
		var p page
		path := fmt.Sprintf("%s/entries?fresh=true&limit=%d&offset=%d", b.path, pageSize, offset)
		if err := ask(ctx, node, http.MethodGet, path, nil, &p); err != nil {
			return err
		}
		if p.Total != len(b.scores) || len(p.Entries) != min(pageSize, p.Total-offset) {
			return fmt.Errorf("wrong board: %d players, not %d, and %d rows from %d on", p.Total, len(b.scores), len(p.Entries), offset)
		}
		for i, row := range p.Entries {
			if err := b.check(row, previous, offset+i+1); err != nil {
				return fmt.Errorf("wrong board: %w", err)
			}
			previous = row
		}
	}
	return nil
}

// check demands a strict order, which also rules out a player who is listed twice.
func (b *board) check(row, previous entry, place int) error {
	player, err := strconv.Atoi(strings.TrimPrefix(row.Player, "p"))
	if err != nil || player < 0 || player >= len(b.scores) {
		return fmt.Errorf("%q never played", row.Player)
	}
	want := entry{playerID(player), b.scores[player].Load(), place}
	tied := place > 1 && row.Score == previous.Score
	if tied {
		want.Rank = previous.Rank
	}
	switch {
	case row != want:
		return fmt.Errorf("%+v should be %+v", row, want)
	case place > 1 && row.Score > previous.Score, tied && row.Player <= previous.Player:
		return fmt.Errorf("%+v comes after %+v", row, previous)
	}
	return nil
}

// admin is for setting up and checking. What is timed goes through a client.
var admin = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: patience}

func ask(ctx context.Context, node *servertest.Node, method, path string, body []byte, reply any) error {
	request, err := http.NewRequestWithContext(ctx, method, node.URL()+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+adminKey)
	request.Header.Set("Content-Type", "application/json")
	response, err := admin.Do(request)
	if err != nil {
		return fmt.Errorf("%w\n%s", err, node.Logs())
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("%s %s: %s: %s", method, path, response.Status, text)
	}
	return json.Unmarshal(text, reply)
}
