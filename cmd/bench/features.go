package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"time"
)

// An addRow adds a line to the report for the deployment that is being measured.
type addRow func(what, result, target string)

// features measures each feature in turn, and resets Redis's slow log between them. Lists come first, because memory
// that the others free would distort their size.
func features(ctx context.Context, r *runner) (*table, error) {
	t := newTable(fmt.Sprintf("Around the board: %s players, %s of them with a location and a list", count(r.Players), count(r.owners())),
		"Store", "What", "Result", "Target")
	return t, r.eachSharedDeployment(ctx, func(s *deployment) error {
		report := func(what, result, target string) { t.add(s.title, what, result, target) }
		for _, measure := range []func(context.Context, *deployment, addRow) error{r.lists, r.votes, r.draws, r.nearby, r.activity} {
			if err := s.resetSlowLog(ctx); err != nil {
				return err
			}
			if err := measure(ctx, s, report); err != nil {
				return err
			}
			if !s.redis {
				continue
			}
			slowest, held, err := s.longestBlock(ctx, 0)
			if err != nil {
				return err
			}
			report("… the longest Redis command", slowest, held)
		}
		return s.board.verify(ctx, s.node)
	})
}

func (r *runner) owners() int { return min(r.Owners, r.Players) }

func (r *runner) votes(ctx context.Context, s *deployment, report addRow) error {
	vote := call{method: http.MethodPut, path: "/players/{player}/votes/{id}", ranks: 1, points: 1}
	results, err := r.interleave(ctx, []stream{r.stream(s, vote)}, []stream{r.stream(s, addScore)})
	if err == nil {
		ratios := results[0].ratiosTo(results[1])
		report("Votes, and their share of plain writes", perSecond(results[0].rate())+"; "+formatRatios(ratios), atLeast(median(ratios), 0.5, ""))
	}
	return err
}

// singleClient reports the latency of a read of ten rows, on one connection.
func (r *runner) singleClient(ctx context.Context, s *deployment, what, path string, report addRow) error {
	const targetMillis = 20
	results, err := r.interleave(ctx, []stream{{call{method: http.MethodGet, path: path, ranks: 10}, s.node.Addr(), s.board, 1}})
	if err == nil {
		got := results[0]
		report(what+", p50 and p99", millis(got.p50())+"; "+millis(got.p99()), atMost(got.p99().Seconds()*1e3, targetMillis, " ms"))
	}
	return err
}

func (r *runner) draws(ctx context.Context, s *deployment, report addRow) error {
	return r.singleClient(ctx, s, "A draw of 10", "/draw?count=10", report)
}

// nearby spreads the players evenly on a golden-angle spiral, with the first thousand inside the radius.
func (r *runner) nearby(ctx context.Context, s *deployment, report addRow) error {
	const inRange, radiusKM, kmADegree, goldenAngle, longitude = 1000, 10, 111.195, 2.399963, 30
	err := distribute(ctx, s.node.Addr(), r.Connections, r.owners(), func(_ context.Context, c *client, i int) error {
		degrees := radiusKM / kmADegree * math.Sqrt((float64(i)+0.5)/inRange)
		north, east := math.Sincos(goldenAngle * float64(i))
		_, err := c.send(writeKey, http.MethodPatch, s.board.path+"/players/"+playerID(i),
			fmt.Sprintf(`{"location":{"lat":%.7f,"lon":%.7f}}`, degrees*north, longitude+degrees*east))
		return err
	})
	if err != nil {
		return err
	}
	query := fmt.Sprintf("near=0,%d&radius_km=%d", longitude, radiusKM)
	p, err := s.board.read(ctx, s.node, query)
	if err != nil {
		return err
	}
	if want := min(inRange, r.owners()); p.Total != want || p.Entries[0].Score < lead {
		return fmt.Errorf("wrong neighbours: %d, not %d with a leader first", p.Total, want)
	}
	return r.singleClient(ctx, s, "The top 10 of "+count(p.Total)+" in range", "/entries?"+query, report)
}

// activity has everyone play two days ago, and half of them yesterday.
func (r *runner) activity(ctx context.Context, plain *deployment, report addRow) error {
	var s *deployment
	now := time.Now().UTC()
	for daysAgo, players := range map[int]int{2: r.Players, 1: r.Players / 2} {
		var err error
		if s, err = plain.with(ctx, "active", boardSpec{settings: `"windows":[` + daily + "]", extra: dated(now.AddDate(0, 0, -daysAgo))}, players); err != nil {
			return err
		}
	}
	day := func(daysAgo int) string { return now.AddDate(0, 0, -daysAgo).Format(time.DateOnly) }
	var reply struct {
		InAll    int  `json:"in_all"`
		InAny    int  `json:"in_any"`
		Settling bool `json:"settling"`
	}
	var times []time.Duration
	settled := func() (bool, error) {
		defer func(began time.Time) { times = append(times, time.Since(began)) }(time.Now())
		reply.Settling = false
		err := adminCall(ctx, s.node, http.MethodGet, s.board.path+"/activity?window=daily&from="+day(2)+"&to="+day(1), "", &reply)
		return !reply.Settling, err
	}
	began := time.Now()
	if err := pollUntil(ctx, jobTimeout, settled); err != nil {
		return err
	}
	took := time.Since(began)
	if done, err := settled(); err != nil || !done || reply.InAll != r.Players/2 || reply.InAny != r.Players {
		return errors.Join(fmt.Errorf("wrong activity: %+v", reply), err)
	}
	report("Activity: the first reply; the overlap; asking again", millis(times[0])+"; "+seconds(took)+"; "+millis(times[len(times)-1]), "")
	return adminCall(ctx, s.node, http.MethodDelete, s.board.path, "", nil)
}

// lists measures memory only on Redis. In a node's memory, garbage would hide the lists' size.
func (r *runner) lists(ctx context.Context, s *deployment, report addRow) error {
	if !s.redis {
		return nil
	}
	before, err := s.memory(ctx)
	for items := 1; items <= 3 && err == nil; items++ {
		err = distribute(ctx, s.node.Addr(), r.Connections, r.owners(), func(_ context.Context, c *client, i int) error {
			reply, err := c.send(writeKey, http.MethodPost, s.board.path+"/players/"+playerID(i)+"/lists/recent", fmt.Sprintf(`{"item":"search-%05d"}`, items))
			if total, _ := number(reply, `"total":`); err == nil && total != int64(items) {
				return fmt.Errorf("wrong list: %s", reply)
			}
			return err
		})
		after, failure := s.memory(ctx)
		err = errors.Join(err, failure)
		report(fmt.Sprint("Memory for each list of ", items), fmt.Sprintf("%.0f bytes", (after-before)/float64(r.owners())), "")
	}
	if err != nil {
		return err
	}
	commands, err := s.commandsDuring(ctx, func() error { return sleep(ctx, r.Duration) })
	report("Redis commands while idle", perSecond(commands), "")
	return err
}
