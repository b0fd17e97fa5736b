package main

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/rankcast/rankcast/cmd/server/servertest"
)

const (
	// All ids have the same length, so that a template can overwrite them in place.
	playerDigits = 8

	minPlayers, maxPlayers = 100, 100_000_000

	// The first 10 players start so far ahead that nobody overtakes them during a run.
	leaders, lead = 10, 1_000_000_000

	pageSize = 1000 // the server's limit for a batch or a page
)

func playerID(player int) string { return boardSpec{}.id(player) }

// A boardSpec describes a board to create. The zero value describes a plain board.
type boardSpec struct {
	settings string                                  // JSON fields, without the braces
	prefix   string                                  // of player ids; the default is "p"
	extra    string                                  // more JSON fields for each score, with a leading comma
	score    func(random *rand.Rand, player int) int // returns at least 1; the default is uniform scores below ten leaders
}

func (spec boardSpec) id(player int) string {
	return fmt.Sprintf("%s%0*d", cmp.Or(spec.prefix, "p"), playerDigits, player)
}

// initialScores returns a generator of random scores. Called for the players in order, it gives the same scores in
// every run.
func (spec boardSpec) initialScores(players int) func(player int) int64 {
	random := rand.New(rand.NewPCG(1, 2))
	return func(player int) int64 {
		switch {
		case spec.score != nil:
			return int64(spec.score(random, player))
		case player < leaders:
			return lead + int64(player)
		default:
			return 1 + random.Int64N(int64(players))
		}
	}
}

// A board is a board on the server, with the scores that the benchmark expects it to hold.
type board struct {
	boardSpec
	path   string
	scores []atomic.Int64 // by player; 0 means that the player has no row
}

type entry struct {
	Player string `json:"player"`
	Score  int64  `json:"score"`
	Rank   int    `json:"rank"`
}

type page struct {
	Total    int     `json:"total"`
	Entries  []entry `json:"entries"`
	Settling bool    `json:"settling"`
}

// newBoard creates a board and fills it.
func newBoard(ctx context.Context, node *servertest.Node, name string, spec boardSpec, players int) (*board, error) {
	b := &board{spec, "/v1/boards/" + name, make([]atomic.Int64, players)}
	if err := adminCall(ctx, node, http.MethodPut, b.path, "{"+spec.settings+"}", nil); err != nil {
		return nil, err
	}
	return b, b.addToAll(ctx, node, spec.initialScores(players))
}

// addToAll posts a score for every player.
func (b *board) addToAll(ctx context.Context, node *servertest.Node, score func(player int) int64) error {
	return b.inBatches(ctx, 1, score, func(ctx context.Context, batch []entry) error { return b.post(ctx, node, batch) })
}

func (b *board) inBatches(ctx context.Context, each int, score func(player int) int64, post func(context.Context, []entry) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(3)
	for first, total := 0, each*len(b.scores); first < total && ctx.Err() == nil; first += pageSize {
		batch := make([]entry, min(pageSize, total-first))
		for i := range batch {
			player := (first + i) % len(b.scores)
			batch[i] = entry{Player: b.id(player), Score: score(player)}
			b.scores[player].Add(batch[i].Score)
		}
		group.Go(func() error { return post(ctx, batch) })
	}
	return group.Wait()
}

func (b *board) encode(batch []entry) string {
	scores := each(batch, func(e entry) string { return fmt.Sprintf(`{"player":"%s","score":%d%s}`, e.Player, e.Score, b.extra) })
	return `{"scores":[` + strings.Join(scores, ",") + "]}"
}

func (b *board) post(ctx context.Context, node *servertest.Node, batch []entry) error {
	var reply struct {
		Failed int `json:"failed"`
	}
	if err := adminCall(ctx, node, http.MethodPost, b.path+"/scores/batch?rank=false", b.encode(batch), &reply); err != nil {
		return err
	}
	if reply.Failed > 0 {
		return fmt.Errorf("%d scores of a batch were refused", reply.Failed)
	}
	return nil
}

// read returns a page that reflects every write.
func (b *board) read(ctx context.Context, node *servertest.Node, query string) (p page, err error) {
	err = adminCall(ctx, node, http.MethodGet, b.path+"/entries?fresh=true&"+query, "", &p)
	return p, err
}

// standings returns the scores that the board must list, worst first.
func (b *board) standings() []int64 {
	scores := make([]int64, 0, len(b.scores))
	for i := range b.scores {
		if score := b.scores[i].Load(); score != 0 {
			scores = append(scores, score)
		}
	}
	slices.Sort(scores)
	return scores
}

// ranks returns a function that gives each player's expected rank. It is valid until the next write.
func (b *board) ranks() func(player int) int64 {
	standings := b.standings()
	return func(player int) int64 { return int64(rankOf(b.scores[player].Load(), standings)) }
}

// rankOf returns the shared rank of a score among standings that are sorted worst first.
func rankOf(score int64, standings []int64) int {
	noBetter, _ := slices.BinarySearch(standings, score+1)
	return len(standings) - noBetter + 1
}

// verify reads the whole board from node, and checks every row's score, place and rank.
func (b *board) verify(ctx context.Context, node *servertest.Node) error {
	var previous entry
	total, listed := len(b.standings()), make([]bool, len(b.scores))
	for offset := 0; offset == 0 || offset < total; offset += pageSize {
		p, err := b.read(ctx, node, fmt.Sprintf("limit=%d&offset=%d", pageSize, offset))
		if err != nil {
			return err
		}
		if p.Total != total || len(p.Entries) != min(pageSize, p.Total-offset) {
			return fmt.Errorf("wrong board: %d players, not %d, and %d rows from %d on", p.Total, total, len(p.Entries), offset)
		}
		for i, row := range p.Entries {
			if err := b.check(row, previous, offset+i+1, listed); err != nil {
				return fmt.Errorf("wrong board: %w", err)
			}
			previous = row
		}
	}
	return nil
}

// check verifies one row. Where a tie-break or the time of scoring orders equal scores, it accepts the server's order.
func (b *board) check(row, previous entry, place int, listed []bool) error {
	player, err := strconv.Atoi(row.Player[max(0, len(row.Player)-playerDigits):])
	if err != nil || player < 0 || player >= len(b.scores) || listed[player] {
		return fmt.Errorf("%q never played, or is listed twice", row.Player)
	}
	listed[player] = true

	want := entry{b.id(player), b.scores[player].Load(), place}
	separated := strings.Contains(b.settings, "tiebreak") || strings.Contains(b.settings, "first")
	tied := place > 1 && row.Score == previous.Score && (!separated || row.Rank == previous.Rank)
	if tied {
		want.Rank = previous.Rank
	} else if strings.Contains(b.settings, "dense") {
		want.Rank = previous.Rank + 1
	}
	switch {
	case row != want:
		return fmt.Errorf("%+v should be %+v", row, want)
	case place > 1 && row.Score > previous.Score, tied && row.Player < previous.Player:
		return fmt.Errorf("%+v comes after %+v", row, previous)
	}
	return nil
}
