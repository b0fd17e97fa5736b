package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
)

const (
	leagueSetting = `"league":{"window":"w","tiers":["bronze","silver","gold"],"size":30,"promote":7,"demote":5}`
	leagueWindow  = `{"name":"w","every":"PERIOD","grace":"0s","prizes":[{"name":"cup","ranks":[1,3]}]}`

	// watchedGroups is how many groups have a viewer, if there are that many.
	watchedGroups = 1000
)

// leagueBoard returns a league whose period lasts for any run.
func leagueBoard() boardSpec {
	period, _ := periodEnding(time.Now().Add(24 * time.Hour))
	return boardSpec{settings: `"windows":[` + strings.ReplaceAll(leagueWindow, "PERIOD", period) + "]," + leagueSetting}
}

// addToLeague is addScore, whose reply also has the rank in the group.
func addToLeague() call {
	c := addScore
	c.ranks = 2
	return c
}

func leagueCosts(ctx context.Context, r *runner) (*table, error) {
	return r.compareShapes(ctx, fmt.Sprintf("A league of %s players, in groups of 30", count(r.Players)),
		shape{name: "league", title: "League", spec: leagueBoard(), pairs: []pair{{"A score and its rank", addToLeague(), addScore, 0.5}}})
}

// leagueEnds times the results of a full period, while scores seat its players in the next.
func leagueEnds(ctx context.Context, r *runner) (*table, error) {
	t := newTable(fmt.Sprintf("A period of a league ends: %s players, under %s scores", count(r.Players), perSecond(float64(r.Rate))),
		"Store", "Results recorded", "Target", "Write p99", "Target", "Longest Redis command", "Target")
	return t, r.eachStore(func(s store) error {
		r.logf("Ending a league's period (%s)", s.name)
		return errors.Join(r.measureLeagueEnd(ctx, t, s), r.cleanUp())
	})
}

func (r *runner) measureLeagueEnd(ctx context.Context, t *table, kind store) error {
	empty, err := r.deployEmpty(ctx, kind)
	if err != nil {
		return err
	}
	s, end, _, err := r.fillBefore(ctx, empty, change{windows: leagueWindow, league: leagueSetting})
	if err != nil {
		return err
	}
	for i := range s.board.scores {
		s.board.scores[i].Store(0)
	}
	if err = errors.Join(sleep(ctx, time.Until(end)), s.resetSlowLog(ctx)); err != nil {
		return err
	}
	var recorded time.Duration
	samples, err := runDuring(ctx, 0, func(ctx context.Context) error {
		err := s.awaitResults(ctx)
		recorded = time.Since(end)
		return errors.Join(err, sleep(ctx, r.Duration-recorded))
	}, r.stream(s, addToLeague().at(r.Rate)))
	if err != nil {
		return err
	}
	slowest, held, err := s.longestBlock(ctx, samples[0].worst)
	if err != nil {
		return err
	}
	p99 := samples[0].p99
	t.add(s.title, seconds(recorded), atMost(recorded.Seconds(), 60, " s"), millis(p99), atMost(p99.Seconds()*1e3, 50, " ms"), slowest, held)
	return s.board.verify(ctx, s.node)
}

// awaitResults waits for the event that says that the last period is recorded, and checks that every player has a result.
// It polls the feed, because a read of the results would hurry the task.
func (s *deployment) awaitResults(ctx context.Context) error {
	var reply struct {
		Events []struct{} `json:"events"`
		Total  int        `json:"total"`
	}
	err := pollUntil(ctx, jobTimeout, func() (bool, error) {
		err := adminCall(ctx, s.node, http.MethodGet, s.board.path+"/feed", "", &reply)
		return len(reply.Events) > 0, err
	})
	if err == nil {
		err = adminCall(ctx, s.node, http.MethodGet, s.board.path+"/results?period=previous&limit=1", "", &reply)
	}
	if err == nil && reply.Total != len(s.board.scores) {
		return fmt.Errorf("%d players have %d results", len(s.board.scores), reply.Total)
	}
	return err
}

// watchedLeague gives many groups a viewer. It measures scores that go to any player, and then a burst: one
// batch that gives every watched group a new leader, while other scores keep coming.
func watchedLeague(ctx context.Context, r *runner) (*table, error) {
	groups := max(1, min(watchedGroups, r.Players/100))
	t := newTable(fmt.Sprintf("%s groups of a league are watched: %s players, under %s scores", count(groups), count(r.Players), perSecond(float64(r.Rate))),
		"Store", "Write p99", "Target", "With no viewers", "A burst of new leaders is shown after", "Write p99 meanwhile")
	return t, r.eachStore(func(kind store) error {
		r.logf("Watching groups (%s)", kind.name)
		return errors.Join(r.measureWatchedLeague(ctx, t, kind, groups), r.cleanUp())
	})
}

func (r *runner) measureWatchedLeague(ctx context.Context, t *table, kind store, groups int) error {
	s, err := r.deploy(ctx, r.scope, kind, leagueBoard())
	if err != nil {
		return err
	}
	write := r.stream(s, addToLeague().at(r.Rate))
	unwatched, err := r.interleave(ctx, []stream{write})
	if err != nil {
		return err
	}
	watched := func(i int) int { return i * (r.Players / 2) / groups }
	viewers, err := s.connectViewers(ctx, groups, r.Connections, firstScore, func(i int) string { return "group_of=" + playerID(watched(i)) })
	defer viewers.close()
	if err != nil {
		return err
	}
	steady, err := r.interleave(ctx, []stream{write})
	if err != nil {
		return err
	}

	leads := make([]entry, groups)
	for i := range leads {
		leads[i] = entry{Player: playerID(watched(i)), Score: 10*lead - s.board.scores[watched(i)].Swap(10*lead)}
	}
	write.from, write.among = r.Players/2, r.Players/2 // so that the leaders, who are in the first half, keep their scores
	var shown sample
	burst, err := runDuring(ctx, 0, func(ctx context.Context) (err error) {
		began := time.Now()
		if err = s.board.post(ctx, s.node, leads); err == nil {
			shown, err = viewers.awaitValues(began, func(int) int64 { return 10 * lead })
		}
		return err
	}, write)
	if err != nil {
		return err
	}
	p99 := steady[0].p99()
	t.add(s.title, millis(p99), atMost(p99.Seconds()*1e3, 50, " ms"), millis(unwatched[0].p99()), seconds(shown.worst), millis(burst[0].p99))
	return s.board.verify(ctx, s.node)
}
