package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"time"
)

// longEnough is how long one interface is tried before no more rounds begin: a big import is timed once.
const longEnough = 15 * time.Second

// A stop is one use of a feature through one interface.
type stop struct{ face, what string }

// A tourist makes stops on one site, alone. Each round leaves the scores as it found them.
// After a failure it makes no more stops.
type tourist struct {
	*site
	standings []int64
	stops     []stop
	times     map[stop][]time.Duration
	err       error
}

// tour prints the same rows at every size, so that runs can be set side by side.
func tour(ctx context.Context, l *lab) (*table, error) {
	var tourists []*tourist
	var stops []stop
	headings := []string{"Interface", "What"}
	err := l.onEachStore(ctx, func(s *site) error {
		t := &tourist{site: s, standings: s.board.standings(), times: map[stop][]time.Duration{}}
		for _, leg := range []func(context.Context, *lab) error{t.calls, t.sockets, t.pages, t.commands} {
			if err := errors.Join(leg(ctx, l), l.sweep()); err != nil {
				return err
			}
		}
		tourists, headings = append(tourists, t), append(headings, s.title)
		if len(t.stops) > len(stops) { // Redis alone lacks some
			stops = t.stops
		}
		return nil
	})
	result := newTable(fmt.Sprintf("Every feature through every interface: %s players, one client alone", count(l.Players)), headings...)
	for _, s := range stops {
		result.add(append([]string{s.face, s.what}, each(tourists, func(t *tourist) string {
			if len(t.times[s]) == 0 {
				return ""
			}
			return millis(median(t.times[s]))
		})...)...)
	}
	return result, err
}

func (t *tourist) repeat(rounds int, round func()) error {
	for i, began := 0, time.Now(); i < rounds && t.err == nil && time.Since(began) < longEnough; i++ {
		round()
	}
	return t.err
}

// do is for a step that is not timed.
func (t *tourist) do(step func() error) {
	if t.err == nil {
		t.err = step()
	}
}

// time notes how long a use takes. Its reply must match the regular expression want.
func (t *tourist) time(face, what, want string, use func() ([]byte, error)) {
	t.do(func() error {
		s, began := stop{face, what}, time.Now()
		reply, err := use()
		if t.times[s] = append(t.times[s], time.Since(began)); len(t.times[s]) == 1 {
			t.stops = append(t.stops, s)
		}
		if err != nil || !regexp.MustCompile(want).Match(reply) {
			return errors.Join(fmt.Errorf("%s, %s: wanted %#q in %.500q", face, what, want, reply), err)
		}
		return nil
	})
}

// at returns the score and the rank of the row at an offset.
func (t *tourist) at(offset int) (score int64, rank int) {
	score = t.standings[len(t.standings)-1-offset]
	noBetter, _ := slices.BinarySearch(t.standings, score+1)
	return score, len(t.standings) - noBetter + 1
}

// pageFrom matches a page of the whole board that starts at an offset.
func (t *tourist) pageFrom(offset int) string {
	score, rank := t.at(offset)
	return fmt.Sprintf(`"total":%d,.*"entries":\[{"rank":%d,"player":"p\d+","score":%d\b`, len(t.standings), rank, score)
}

// halfway returns the row in the middle of the board, and the cursor after it.
func (t *tourist) halfway(ctx context.Context) (row entry, next string) {
	var reply struct {
		Entries [1]entry `json:"entries"`
		Next    string   `json:"next"`
	}
	t.do(func() error {
		return ask(ctx, t.node, http.MethodGet, fmt.Sprint(t.board.path, "/entries?limit=1&offset=", len(t.standings)/2), "", &reply)
	})
	row.Score, row.Rank = t.at(len(t.standings) / 2)
	row.Player = reply.Entries[0].Player
	return row, reply.Next
}
