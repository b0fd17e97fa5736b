package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"
)

const keepsAll = `"history":"all"`

// A match of two, in which each player gets 7 points.
var twoPlayerMatch = call{method: http.MethodPost, path: "/matches", body: `{"players":[` + addScore.body + "," + addScore.body + "]}", ranks: 2, points: 7}

// withScoresEach returns the same node with a new board of about --players scores, of which each player has a number.
// A small run has fewer for each player, so it also returns the number.
func (r *runner) withScoresEach(ctx context.Context, empty *deployment, name, settings string, each int) (*deployment, int, error) {
	each = min(each, r.Players/minPlayers)
	s, err := empty.with(ctx, fmt.Sprint(name, each), boardSpec{settings: settings}, r.Players/each)
	if err == nil && settings != "" { // a plain board keeps no scores, so one each is enough
		post := func(ctx context.Context, batch []entry) error { return s.board.post(ctx, s.node, batch) }
		err = s.board.inBatches(ctx, each-1, func(int) int64 { return 1 }, post)
	}
	return s, each, err
}

// keptWrites compares a board that keeps every score with a plain one that has as many players.
func keptWrites(ctx context.Context, r *runner) (*table, error) {
	t := newComparisonTable(fmt.Sprintf("Writes to a board that keeps every score: %s scores", count(r.Players)))
	pairs := []pair{
		{"Add a score and get the rank", addScore, addScore, 0.6},
		{"Add a score with a retry id", addWithID, addWithID, 0.6},
		{"A batch of 100", addBatch, addBatch, 0},
		{"A match of two", twoPlayerMatch, twoPlayerMatch, 0},
	}
	return t, r.eachStore(func(kind store) error {
		for _, scores := range []int{10, 10_000} {
			r.logf("Up to %s scores a player (%s)", count(scores), kind.name)
			if err := errors.Join(r.compareKept(ctx, t, kind, scores, pairs), r.cleanUp()); err != nil {
				return err
			}
		}
		return nil
	})
}

func (r *runner) compareKept(ctx context.Context, t *table, kind store, scores int, pairs []pair) error {
	empty, err := r.deployEmpty(ctx, kind)
	if err != nil {
		return err
	}
	kept, each, err := r.withScoresEach(ctx, empty, "kept", keepsAll, scores)
	plain, _, badPlain := r.withScoresEach(ctx, empty, "plain", "", scores)
	if err = errors.Join(err, badPlain); err != nil {
		return err
	}
	for _, p := range pairs {
		results, err := r.interleave(ctx, oneEach([]stream{r.stream(kept, p.shaped), r.stream(plain, p.plain)})...)
		if err != nil {
			return err
		}
		addComparison(t, kept, count(each)+" scores a player", p, results[0], results[1])
	}
	return errors.Join(kept.board.verify(ctx, kept.node), plain.board.verify(ctx, plain.node))
}

func newChangeTable(title string) *table {
	return newTable(title, "Store", "Change", "Time", "Target", "Longest read", "Longest Redis command", "Target")
}

// keptChanges times a strike among many scores, and a change of rules where each player has ten.
func keptChanges(ctx context.Context, r *runner) (*table, error) {
	t := newChangeTable("Changing a board that keeps every score")
	return t, r.eachStore(func(kind store) error {
		empty, err := r.deployEmpty(ctx, kind)
		if err != nil {
			return err
		}
		r.logf("Striking (%s)", kind.name)
		err = errors.Join(r.timeStrikes(ctx, t, empty, "few", min(1000, r.Players), 20*time.Millisecond), r.timeStrikes(ctx, t, empty, "most", min(100_000, r.Players), 0))
		if err != nil {
			return err
		}
		return r.timeRerank(ctx, t, empty, 10)
	})
}

// slowestRerank times a change of rules where each score is another player's, so that the most rows are rewritten.
func slowestRerank(ctx context.Context, r *runner) (*table, error) {
	t := newChangeTable("Changing the rules of a board with one score for each player")
	return t, r.eachStore(func(kind store) error {
		empty, err := r.deployEmpty(ctx, kind)
		if err != nil {
			return err
		}
		return r.timeRerank(ctx, t, empty, 1)
	})
}

// timeChange runs a change while the board is read and, if streams has any, written. The change returns the time to report.
func (r *runner) timeChange(ctx context.Context, t *table, s *deployment, title string, target time.Duration,
	change func(context.Context) (time.Duration, error), streams ...stream,
) error {
	if err := s.resetSlowLog(ctx); err != nil {
		return err
	}
	var took time.Duration
	samples, err := runDuring(ctx, 0, func(ctx context.Context) (err error) {
		took, err = change(ctx)
		return err
	}, append(streams, r.stream(s, oneRank.at(200)))...)
	if err != nil {
		return err
	}
	longestRead := samples[len(streams)].worst
	slowest, held, err := s.longestBlock(ctx, longestRead)
	t.add(s.title, title, millis(took), atMost(took.Seconds()*1e3, target.Seconds()*1e3, " ms"), millis(longestRead), slowest, held)
	return errors.Join(err, s.board.verify(ctx, s.node))
}

// timeStrikes gives one player a number of scores, and reports the median time to strike one.
func (r *runner) timeStrikes(ctx context.Context, t *table, empty *deployment, name string, scores int, target time.Duration) error {
	const strikes = 11
	s, err := empty.with(ctx, name, boardSpec{settings: keepsAll}, 1)
	for left := scores - 1; err == nil && left > 0; left -= pageSize {
		batch := slices.Repeat([]entry{{Player: playerID(0), Score: 1}}, min(left, pageSize))
		s.board.scores[0].Add(int64(len(batch)))
		err = s.board.post(ctx, s.node, batch)
	}
	var list struct {
		Scores []struct {
			ID string `json:"id"`
		} `json:"scores"`
	}
	if err = errors.Join(err, adminCall(ctx, s.node, http.MethodGet, fmt.Sprint(s.board.path, "/scores?limit=", strikes), "", &list)); err != nil {
		return err
	}
	return r.timeChange(ctx, t, s, "A strike among "+count(scores), target, func(ctx context.Context) (time.Duration, error) {
		var times []time.Duration
		for _, score := range list.Scores {
			began := time.Now()
			if err := adminCall(ctx, s.node, http.MethodDelete, s.board.path+"/players/"+playerID(0)+"/scores/"+score.ID, "", nil); err != nil {
				return 0, err
			}
			times = append(times, time.Since(began))
			s.board.scores[0].Add(-1)
		}
		return median(times), nil
	})
}

// timeRerank changes a board's decimals, which changes every stored row and no score, while the board takes writes.
func (r *runner) timeRerank(ctx context.Context, t *table, empty *deployment, scores int) error {
	r.logf("Ranking again (%s)", empty.name)
	s, each, err := r.withScoresEach(ctx, empty, "ranked", keepsAll, scores)
	if err != nil {
		return err
	}
	title := fmt.Sprintf("Rank %s scores again, %d a player, under %s writes", count(r.Players), each, perSecond(float64(r.Rate)))
	err = r.timeChange(ctx, t, s, title, time.Minute, func(ctx context.Context) (time.Duration, error) {
		began := time.Now()
		if err := adminCall(ctx, s.node, http.MethodPut, s.board.path, `{"decimals":1}`, nil); err != nil {
			return 0, err
		}
		err := pollUntil(ctx, jobTimeout, func() (bool, error) {
			var settings struct {
				Decimals int  `json:"decimals"`
				Settling bool `json:"settling"`
			}
			err := adminCall(ctx, s.node, http.MethodGet, s.board.path, "", &settings)
			return settings.Decimals == 1 && !settings.Settling, err
		})
		return time.Since(began), err
	}, r.stream(s, addScore.at(r.Rate)))
	return errors.Join(err, adminCall(ctx, s.node, http.MethodDelete, s.board.path, "", nil))
}
