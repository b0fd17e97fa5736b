package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	// jobTimeout is how long background work on a full board may take before the run fails.
	jobTimeout = 30 * time.Minute

	topSize = 100 // the number of top rows that must be correct soon after a change
)

// A change is an event that alters every row of a board at once.
type change struct {
	name    string
	windows string // PERIOD stands for a period that ends at the change; empty means that the board is deleted
	after   func(score int64) int64
	points  int64         // what a write of 7 then adds to the first window
	topIn   time.Duration // the target for the top 100
	league  string        // the setting, if the board has one
}

func zeroScore(int64) int64 { return 0 }

var changes = []change{
	{"Rollover", `{"name":"w","every":"PERIOD","keep":1}`, zeroScore, 7, 0, ""},
	{"Carry", `{"name":"w","every":"PERIOD","carry":0.5}`, func(score int64) int64 { return score / 2 }, 7, time.Second, ""},
	{"Slide", `{"name":"w","last":"PERIOD","step":"PERIOD"}`, zeroScore, 7, 0, ""},
	{"Sum", `{"name":"w","sum":"source","weights":[1,2]},{"name":"source","every":"PERIOD"}`, func(score int64) int64 { return 2 * score }, 0, 0, ""},
	{"Delete", "", zeroScore, 7, 0, ""},
}

// rollovers runs each change on a new node, so that the memory that it frees can be measured.
func rollovers(ctx context.Context, r *runner) (*table, error) {
	t := newTable(fmt.Sprintf("Every row changes at once: %s players, under %s writes and as many reads", count(r.Players), perSecond(float64(r.Rate))),
		"Store", "Change", "Settled", "Top 100 right", "Target", "Write p99", "Longest read", "Longest Redis command", "Target", "Memory of the board", "Given back")
	return t, r.eachStore(func(s store) error {
		for _, c := range changes {
			r.logf("%s (%s)", c.name, s.name)
			if err := errors.Join(r.measureChange(ctx, t, s, c), r.cleanUp()); err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
		}
		return nil
	})
}

// periodEnding returns a period length of over an hour, and the end of the current period, which is just after soonest.
// Periods count from 1970, so it looks for a length that divides that Unix time.
func periodEnding(soonest time.Time) (period string, end time.Time) {
	for second := soonest.Unix() + 1; ; second++ {
		for length := int64(time.Until(soonest).Seconds()) + 3601; length < 30*24*3600; length++ {
			if second%length == 0 {
				return strconv.FormatInt(length, 10) + "s", time.Unix(second, 0)
			}
		}
	}
}

// boardSpec puts the leaders so far apart that no write reorders them.
func (c change) boardSpec(period string, players int) boardSpec {
	spec := boardSpec{extra: dated(time.Now()), score: func(random *rand.Rand, player int) int {
		if player < topSize {
			return lead * (topSize - player)
		}
		return 2 + random.IntN(players)
	}}
	if c.windows != "" {
		spec.settings = `"windows":[` + strings.ReplaceAll(c.windows, "PERIOD", period) + "]"
	}
	if c.league != "" { // its periods are final at once, so a dated score that came late would be refused
		spec.settings, spec.extra = spec.settings+","+c.league, ""
	}
	return spec
}

// fillBefore fills a board so that it is full just before its period ends. It estimates the time needed from a small
// trial board, and starts again if the period ends too soon.
func (r *runner) fillBefore(ctx context.Context, empty *deployment, c change) (s *deployment, end time.Time, unfilled float64, err error) {
	share := min(20, 1+r.Players/pageSize)
	began := time.Now()
	trial, err := empty.with(ctx, "trial", c.boardSpec("1000h", r.Players), r.Players/share)
	for took := time.Since(began) * time.Duration(share); err == nil; took = time.Since(began) {
		if err = adminCall(ctx, empty.node, http.MethodDelete, trial.board.path, "", nil); err != nil {
			break
		}
		if unfilled, err = empty.memory(ctx); err != nil {
			break
		}
		var period string
		began = time.Now()
		period, end = periodEnding(began.Add(took * 3 / 2))
		if s, err = empty.with(ctx, "changing", c.boardSpec(period, r.Players), r.Players); c.windows == "" {
			return s, time.Now(), unfilled, err
		}
		if err != nil || time.Until(end) > 100*time.Millisecond {
			break
		}
		r.logf("The period ended too soon; filling again")
		trial = s
	}
	return s, end, unfilled, err
}

func (r *runner) measureChange(ctx context.Context, t *table, kind store, c change) error {
	empty, err := r.deployEmpty(ctx, kind)
	if err != nil {
		return err
	}
	s, end, unfilled, err := r.fillBefore(ctx, empty, c)
	if err != nil {
		return err
	}
	filled, err := s.memory(ctx)
	if err != nil {
		return err
	}
	// A read of a settling window waits on purpose. The timed reads go to another window of the same shard, so that
	// they show only how long the store is blocked.
	busy, probe := s, friend.where("window=probe")
	if c.windows == "" {
		busy, err = empty.with(ctx, "other", boardSpec{}, minPlayers)
		probe = friend
	} else {
		err = adminCall(ctx, s.node, http.MethodPut, s.board.path, "{"+strings.TrimSuffix(s.board.settings, "]")+`,{"name":"probe"}]}`, nil)
	}
	for i := range s.board.scores {
		s.board.scores[i].Store(c.after(s.board.scores[i].Load()))
	}
	if err = errors.Join(err, sleep(ctx, time.Until(end)), s.resetSlowLog(ctx)); err != nil {
		return err
	}

	var top, settled time.Duration
	left, frees := filled, c.after(lead) == 0
	write := addScore.at(r.Rate)
	write.points, write.among = c.points, max(minPlayers, len(busy.board.scores)/100) // few players, because their new rows take memory
	samples, err := runDuring(ctx, 0, func(ctx context.Context) (err error) {
		if c.windows == "" {
			end = time.Now()
			err = adminCall(ctx, s.node, http.MethodDelete, s.board.path, "", nil)
			settled = time.Since(end)
		} else {
			top, settled, err = s.watchSettle(ctx, end, !frees)
		}
		if err != nil || !frees {
			return err
		}
		err = pollUntil(ctx, r.Linger, func() (_ bool, err error) {
			left, err = s.memory(ctx)
			return left-unfilled < (filled-unfilled)/5, err
		})
		if errors.Is(err, errTimeout) {
			return nil // the table shows it
		}
		return err
	}, r.stream(busy, write), r.stream(busy, probe.at(r.Rate)))
	if err != nil {
		return err
	}
	slowest, held, err := s.longestBlock(ctx, samples[1].worst)
	if err != nil {
		return err
	}

	topCells, freed := []string{"", ""}, ""
	if frees {
		freed = megabytes(filled - left)
	} else {
		topCells = []string{seconds(top), atMost(top.Seconds(), c.topIn.Seconds(), " s")}
	}
	t.add(s.title, c.name, seconds(settled), topCells[0], topCells[1], millis(samples[0].p99), millis(samples[1].worst), slowest, held, megabytes(filled-unfilled), freed)
	return busy.board.verify(ctx, s.node)
}

// watchSettle returns how long after from the top rows are correct, if the board has any, and how long until reads stop
// saying "settling".
func (s *deployment) watchSettle(ctx context.Context, from time.Time, hasLeaders bool) (top, settled time.Duration, err error) {
	err = pollUntil(ctx, jobTimeout, func() (bool, error) {
		least := make([]int64, topSize)
		for i := range least {
			least[i] = s.board.scores[i].Load()
		}
		p, err := s.board.read(ctx, s.node, "limit="+strconv.Itoa(topSize))
		if err != nil {
			return false, err
		}
		right := len(p.Entries) == topSize
		for i, row := range p.Entries {
			right = right && row.Player == playerID(i) && row.Score >= least[i] && row.Score < least[i]+lead/10
		}
		if settled = time.Since(from); right && top == 0 {
			top = settled
		}
		if hasLeaders && !right && !p.Settling {
			return false, errors.New("a wrong top 100 did not say that it was settling")
		}
		return !p.Settling, nil
	})
	return top, settled, err
}
