package main

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// hostedQuestion has every viewer answer with their own token. Half are right, which moves nearly every rank.
func hostedQuestion(ctx context.Context, l *lab) (*table, error) {
	const question, answerSeconds, rankSeconds = "/questions/q1", 5, 3
	t := newTable(fmt.Sprintf("A hosted question: %s players, each watching their own rank", count(l.Viewers)),
		"Store", "All answered in", "Target", "Closed in", "New rank, p50", "New rank, last", "Target")
	points := l.Viewers/3 + 1
	tokens := make([]string, l.Viewers)
	for i := range tokens {
		tokens[i] = sign(tokenSecret, jwt.MapClaims{"boards": []string{"quiz"}, "sub": playerID(i)})
	}
	return t, l.eachStore(func(kind store) error {
		s, err := l.emptySite(ctx, kind)
		if err != nil {
			return err
		}
		if s, err = s.with(ctx, "quiz", recipe{}, l.Viewers); err != nil {
			return err
		}
		path := s.board.path + question
		spec := fmt.Sprintf(`{"prompt":"Which is even?","choices":["2","3"],"answer":0,"points":%d,"hosted":true}`, points)
		if err := ask(ctx, s.node, http.MethodPut, path, spec, nil); err != nil {
			return err
		}
		players, err := l.follow(ctx, s, l.Viewers)
		defer players.close()
		if err != nil {
			return err
		}

		opened := time.Now()
		if err := ask(ctx, s.node, http.MethodPost, path+"/open", "", nil); err != nil {
			return err
		}
		err = deal(ctx, s.node.Addr(), l.Connections, l.Viewers, func(_ context.Context, c *client, i int) error {
			s.board.scores[i].Add(int64(points * (1 - i%2)))
			_, err := c.send(tokens[i], http.MethodPost, path+"/answers", fmt.Sprintf(`{"choice":%d}`, i%2))
			return err
		})
		if err != nil {
			return err
		}

		closing := time.Now()
		if err := ask(ctx, s.node, http.MethodPost, path+"/close", "", nil); err != nil {
			return err
		}
		answered, closed := closing.Sub(opened), time.Since(closing)
		told, err := players.haveRanks(closing)
		if err != nil {
			return err
		}
		t.add(s.title, seconds(answered), atMost(answered.Seconds(), answerSeconds, " s"), seconds(closed),
			seconds(told.p50), seconds(told.worst), atMost(told.worst.Seconds(), rankSeconds, " s"))
		return s.board.verify(ctx, s.node)
	})
}

// ownRanks shows that the store's work is bounded: it grows little when the viewers double.
func ownRanks(ctx context.Context, l *lab) (*table, error) {
	const target = 1.25
	t := newTable(fmt.Sprintf("Viewers who follow their own rank: %s players, %s writes, every last rank checked", count(l.Players), perSecond(float64(l.Rate))),
		"Store", "Viewers", "Writes", "Write p99", "All right after", "Redis commands", "Times those for half", "Target")
	return t, l.onEachStore(ctx, func(s *site) error {
		var half float64
		for i, viewers := range []int{0, l.Viewers / 2, l.Viewers} {
			writes, commands, told, err := l.writeToFollowers(ctx, s, viewers)
			if err != nil {
				return err
			}
			cells := []string{s.title, count(viewers), perSecond(writes.rate), millis(writes.p99), seconds(told.worst)}
			if s.redis {
				cells = append(cells, perSecond(commands))
			}
			if s.redis && i == 2 {
				cells = append(cells, fmt.Sprintf("%.2f", commands/half), atMost(commands/half, target, ""))
			}
			half = commands
			t.add(cells...)
		}
		return s.board.verify(ctx, s.node)
	})
}

func (l *lab) writeToFollowers(ctx context.Context, s *site, viewers int) (writes sample, commands float64, told sample, err error) {
	f, err := l.follow(ctx, s, viewers)
	defer f.close()
	if err != nil {
		return writes, 0, told, err
	}
	var samples []sample
	commands, err = s.commandsDuring(ctx, func() (err error) {
		samples, err = drive(ctx, l.Duration, l.stream(s, addScore.at(l.Rate)))
		return err
	})
	if err != nil {
		return writes, 0, told, err
	}
	told, err = f.haveRanks(time.Now())
	return samples[0], commands, told, err
}
