package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"time"
)

// roundsBudget is the time after which an interface starts no more rounds. A large import therefore runs only once.
const roundsBudget = 15 * time.Second

// An operation is one use of a feature through one interface, such as HTTP or a page.
type operation struct{ via, what string }

// An interfaceTimer times operations on one deployment, one at a time. Each round restores the scores. After an error,
// it skips every later step.
type interfaceTimer struct {
	*deployment
	standings  []int64
	operations []operation
	times      map[operation][]time.Duration
	err        error
}

// A tourStep times the operations of some interfaces.
type tourStep func(context.Context, *runner) error

// interfaceTimes tours the features of a plain board.
func interfaceTimes(ctx context.Context, r *runner) (*table, error) {
	return r.tour(ctx, "A plain board", func(t *interfaceTimer) []tourStep {
		t.standings = t.board.standings()
		return []tourStep{t.calls, t.sockets, t.pages, t.commands}
	})
}

// tour takes the steps on each store. It prints the same rows for every board size, so that runs can be compared.
func (r *runner) tour(ctx context.Context, title string, steps func(*interfaceTimer) []tourStep) (*table, error) {
	var timers []*interfaceTimer
	var operations []operation
	headings := []string{"Interface", "What"}
	err := r.eachSharedDeployment(ctx, func(s *deployment) error {
		t := &interfaceTimer{deployment: s, times: map[operation][]time.Duration{}}
		for _, step := range steps(t) {
			if err := errors.Join(step(ctx, r), r.cleanUp()); err != nil {
				return err
			}
		}
		timers, headings = append(timers, t), append(headings, s.title)
		if len(t.operations) > len(operations) { // Redis without a database skips some
			operations = t.operations
		}
		return nil
	})
	result := newTable(fmt.Sprintf("%s through every interface: %s players, one client alone", title, count(r.Players)), headings...)
	for _, s := range operations {
		result.add(append([]string{s.via, s.what}, each(timers, func(t *interfaceTimer) string {
			if len(t.times[s]) == 0 {
				return ""
			}
			return millis(median(t.times[s]))
		})...)...)
	}
	return result, err
}

func (t *interfaceTimer) repeat(rounds int, round func()) error {
	for i, began := 0, time.Now(); i < rounds && t.err == nil && time.Since(began) < roundsBudget; i++ {
		round()
	}
	return t.err
}

// do runs a step without timing it.
func (t *interfaceTimer) do(step func() error) {
	if t.err == nil {
		t.err = step()
	}
}

// time records how long use takes. Its reply must match the regular expression want.
func (t *interfaceTimer) time(via, what, want string, use func() ([]byte, error)) {
	t.do(func() error {
		s, began := operation{via, what}, time.Now()
		reply, err := use()
		if t.times[s] = append(t.times[s], time.Since(began)); len(t.times[s]) == 1 {
			t.operations = append(t.operations, s)
		}
		if err != nil || !regexp.MustCompile(want).Match(reply) {
			return errors.Join(fmt.Errorf("%s, %s: wanted %#q in %.500q", via, what, want, reply), err)
		}
		return nil
	})
}

// at returns the score and the rank of the row at an offset.
func (t *interfaceTimer) at(offset int) (score int64, rank int) {
	score = t.standings[len(t.standings)-1-offset]
	return score, rankOf(score, t.standings)
}

// pageFrom matches a page of the whole board that starts at an offset.
func (t *interfaceTimer) pageFrom(offset int) string {
	score, rank := t.at(offset)
	return fmt.Sprintf(`"total":%d,.*"entries":\[{"rank":%d,"player":"p\d+","score":%d\b`, len(t.standings), rank, score)
}

// halfway returns the row in the middle of the board, and the cursor after it.
func (t *interfaceTimer) halfway(ctx context.Context) (row entry, next string) {
	var reply struct {
		Entries [1]entry `json:"entries"`
		Next    string   `json:"next"`
	}
	t.do(func() error {
		return adminCall(ctx, t.node, http.MethodGet, fmt.Sprint(t.board.path, "/entries?limit=1&offset=", len(t.standings)/2), "", &reply)
	})
	row.Score, row.Rank = t.at(len(t.standings) / 2)
	row.Player = reply.Entries[0].Player
	return row, reply.Next
}
