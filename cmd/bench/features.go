package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"time"
)

// A noter adds a row for the site that is being measured.
type noter func(what, result, target string)

// features gives each its own stretch of the slow log. Lists come first, while no memory is being freed.
func features(ctx context.Context, l *lab) (*table, error) {
	t := newTable(fmt.Sprintf("Around the board: %s players, %s of them with a location and a list", count(l.Players), count(l.owners())),
		"Store", "What", "Result", "Target")
	return t, l.onEachStore(ctx, func(s *site) error {
		note := func(what, result, target string) { t.add(s.title, what, result, target) }
		for _, measure := range []func(context.Context, *site, noter) error{l.lists, l.votes, l.draws, l.nearby, l.activity} {
			if err := s.resetSlowLog(ctx); err != nil {
				return err
			}
			if err := measure(ctx, s, note); err != nil {
				return err
			}
			if !s.redis {
				continue
			}
			slowest, held, err := s.longestHold(ctx, 0)
			if err != nil {
				return err
			}
			note("… the longest Redis command", slowest, held)
		}
		return s.board.verify(ctx, s.node)
	})
}

func (l *lab) owners() int { return min(l.Owners, l.Players) }

func (l *lab) votes(ctx context.Context, s *site, note noter) error {
	vote := call{method: http.MethodPut, path: "/players/{player}/votes/{id}", ranks: 1, points: 1}
	results, err := l.rotate(ctx, []stream{l.stream(s, vote)}, []stream{l.stream(s, addScore)})
	if err == nil {
		ratios := results[0].over(results[1])
		note("Votes, and their share of plain writes", perSecond(results[0].rate())+"; "+spread(ratios), atLeast(median(ratios), 0.5, ""))
	}
	return err
}

// alone notes how long one client waits for ten rows.
func (l *lab) alone(ctx context.Context, s *site, what, path string, note noter) error {
	const targetMillis = 20
	results, err := l.rotate(ctx, []stream{{call{method: http.MethodGet, path: path, ranks: 10}, s.node.Addr(), s.board, 1}})
	if err == nil {
		got := results[0]
		note(what+", p50 and p99", millis(got.p50())+"; "+millis(got.p99()), atMost(got.p99().Seconds()*1e3, targetMillis, " ms"))
	}
	return err
}

func (l *lab) draws(ctx context.Context, s *site, note noter) error {
	return l.alone(ctx, s, "A draw of 10", "/draw?count=10", note)
}

// nearby lays the players out evenly, as a sunflower does its seeds, with the first thousand in range.
func (l *lab) nearby(ctx context.Context, s *site, note noter) error {
	const inRange, radiusKM, kmADegree, goldenAngle, longitude = 1000, 10, 111.195, 2.399963, 30
	err := deal(ctx, s.node.Addr(), l.Connections, l.owners(), func(_ context.Context, c *client, i int) error {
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
	if want := min(inRange, l.owners()); p.Total != want || p.Entries[0].Score < lead {
		return fmt.Errorf("wrong neighbours: %d, not %d with a leader first", p.Total, want)
	}
	return l.alone(ctx, s, "The top 10 of "+count(p.Total)+" in range", "/entries?"+query, note)
}

// activity has everyone play two days ago, and half of them yesterday.
func (l *lab) activity(ctx context.Context, plain *site, note noter) error {
	var s *site
	now := time.Now().UTC()
	for daysAgo, players := range map[int]int{2: l.Players, 1: l.Players / 2} {
		var err error
		if s, err = plain.with(ctx, "active", recipe{settings: `"windows":[` + daily + "]", extra: dated(now.AddDate(0, 0, -daysAgo))}, players); err != nil {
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
		err := ask(ctx, s.node, http.MethodGet, s.board.path+"/activity?window=daily&from="+day(2)+"&to="+day(1), "", &reply)
		return !reply.Settling, err
	}
	began := time.Now()
	if err := await(ctx, longJob, settled); err != nil {
		return err
	}
	took := time.Since(began)
	if done, err := settled(); err != nil || !done || reply.InAll != l.Players/2 || reply.InAny != l.Players {
		return errors.Join(fmt.Errorf("wrong activity: %+v", reply), err)
	}
	note("Activity: the first reply; the overlap; asking again", millis(times[0])+"; "+seconds(took)+"; "+millis(times[len(times)-1]), "")
	return ask(ctx, s.node, http.MethodDelete, s.board.path, "", nil)
}

// lists needs Redis to count the bytes: a node's garbage would drown them.
func (l *lab) lists(ctx context.Context, s *site, note noter) error {
	if !s.redis {
		return nil
	}
	before, err := s.memory(ctx)
	for items := 1; items <= 3 && err == nil; items++ {
		err = deal(ctx, s.node.Addr(), l.Connections, l.owners(), func(_ context.Context, c *client, i int) error {
			reply, err := c.send(writeKey, http.MethodPost, s.board.path+"/players/"+playerID(i)+"/lists/recent", fmt.Sprintf(`{"item":"search-%05d"}`, items))
			if total, _ := number(reply, `"total":`); err == nil && total != int64(items) {
				return fmt.Errorf("wrong list: %s", reply)
			}
			return err
		})
		after, failure := s.memory(ctx)
		err = errors.Join(err, failure)
		note(fmt.Sprint("Memory for each list of ", items), fmt.Sprintf("%.0f bytes", (after-before)/float64(l.owners())), "")
	}
	if err != nil {
		return err
	}
	commands, err := s.commandsDuring(ctx, func() error { return sleep(ctx, l.Duration) })
	note("Redis commands while idle", perSecond(commands), "")
	return err
}
