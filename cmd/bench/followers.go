package main

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// hostedQuestion has every viewer answer a question with their own token. Half answer correctly, which changes nearly
// every rank.
func hostedQuestion(ctx context.Context, r *runner) (*table, error) {
	const question, answerSeconds, rankSeconds = "/questions/q1", 5, 3
	t := newTable(fmt.Sprintf("A hosted question: %s players, each watching their own rank", count(r.Viewers)),
		"Store", "All answered in", "Target", "Closed in", "New rank, p50", "New rank, last", "Target")
	points := r.Viewers/3 + 1
	tokens := make([]string, r.Viewers)
	for i := range tokens {
		tokens[i] = sign(tokenSecret, jwt.MapClaims{"boards": []string{"quiz"}, "sub": playerID(i)})
	}
	return t, r.eachStore(func(kind store) error {
		s, err := r.deployBoard(ctx, kind, "quiz", boardSpec{}, r.Viewers)
		if err != nil {
			return err
		}
		path := s.board.path + question
		spec := fmt.Sprintf(`{"prompt":"Which is even?","choices":["2","3"],"answer":0,"points":%d,"hosted":true}`, points)
		if err := adminCall(ctx, s.node, http.MethodPut, path, spec, nil); err != nil {
			return err
		}
		players, err := r.follow(ctx, s, r.Viewers)
		defer players.close()
		if err != nil {
			return err
		}

		opened := time.Now()
		if err := adminCall(ctx, s.node, http.MethodPost, path+"/open", "", nil); err != nil {
			return err
		}
		err = distribute(ctx, s.node.Addr(), r.Connections, r.Viewers, func(_ context.Context, c *client, i int) error {
			s.board.scores[i].Add(int64(points * (1 - i%2)))
			_, err := c.send(tokens[i], http.MethodPost, path+"/answers", fmt.Sprintf(`{"choice":%d}`, i%2))
			return err
		})
		if err != nil {
			return err
		}

		closing := time.Now()
		if err := adminCall(ctx, s.node, http.MethodPost, path+"/close", "", nil); err != nil {
			return err
		}
		answered, closed := closing.Sub(opened), time.Since(closing)
		updated, err := players.awaitRanks(closing)
		if err != nil {
			return err
		}
		t.add(s.title, seconds(answered), atMost(answered.Seconds(), answerSeconds, " s"), seconds(closed),
			seconds(updated.p50), seconds(updated.worst), atMost(updated.worst.Seconds(), rankSeconds, " s"))
		return s.board.verify(ctx, s.node)
	})
}

// ownRanks checks that viewers who follow their own rank put a bounded load on the store: doubling them should add few
// commands.
func ownRanks(ctx context.Context, r *runner) (*table, error) {
	const target = 1.25
	t := newTable(fmt.Sprintf("Viewers who follow their own rank: %s players, %s writes, every last rank checked", count(r.Players), perSecond(float64(r.Rate))),
		"Store", "Viewers", "Writes", "Write p99", "All right after", "Redis commands", "Times those for half", "Target")
	return t, r.eachSharedDeployment(ctx, func(s *deployment) error {
		var half float64
		for i, viewers := range []int{0, r.Viewers / 2, r.Viewers} {
			writes, commands, updated, err := r.writeToFollowers(ctx, s, viewers)
			if err != nil {
				return err
			}
			cells := []string{s.title, count(viewers), perSecond(writes.rate), millis(writes.p99), seconds(updated.worst)}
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

func (r *runner) writeToFollowers(ctx context.Context, s *deployment, viewers int) (writes sample, commands float64, updated sample, err error) {
	f, err := r.follow(ctx, s, viewers)
	defer f.close()
	if err != nil {
		return writes, 0, updated, err
	}
	var samples []sample
	commands, err = s.commandsDuring(ctx, func() (err error) {
		samples, err = runFor(ctx, r.Duration, r.stream(s, addScore.at(r.Rate)))
		return err
	})
	if err != nil {
		return writes, 0, updated, err
	}
	updated, err = f.awaitRanks(time.Now())
	return samples[0], commands, updated, err
}
