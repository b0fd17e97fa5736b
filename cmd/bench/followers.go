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

// ownRanks checks that viewers who follow their own rank get it soon after the last write. The node then looks every one of
// them up, and nothing else happens, so Redis should get only a few polls.
func ownRanks(ctx context.Context, r *runner) (*table, error) {
	const targetSeconds, targetCommands = 0.5, 100
	t := newTable(fmt.Sprintf("Viewers who follow their own rank: %s players, %s writes, every last rank checked", count(r.Players), perSecond(float64(r.Rate))),
		"Store", "Viewers", "Writes", "Write p99", "All right after", "Target", "Redis commands after the last write", "Target")
	return t, r.eachSharedDeployment(ctx, func(s *deployment) error {
		f, err := r.follow(ctx, s, r.Viewers)
		defer f.close()
		if err != nil {
			return err
		}
		writes, err := runFor(ctx, r.Duration, r.stream(s, addScore.at(r.Rate)))
		if err != nil {
			return err
		}
		var updated sample
		ended := time.Now()
		commands, err := s.countCommands(ctx, func() (err error) {
			// Working out the right ranks would take this program's thread from the viewers, so that waits.
			if err = sleep(ctx, min(time.Second, r.Duration)); err == nil {
				updated, err = f.awaitRanks(ended)
			}
			return err
		})
		if err != nil {
			return err
		}
		cells := []string{s.title, count(r.Viewers), perSecond(writes[0].rate), millis(writes[0].p99), seconds(updated.worst), atMost(updated.worst.Seconds(), targetSeconds, " s")}
		if s.redis {
			cells = append(cells, count(int(commands)), atMost(commands, targetCommands, ""))
		}
		t.add(cells...)
		return s.board.verify(ctx, s.node)
	})
}
