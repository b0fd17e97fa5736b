package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// A soak has soakParts parts. After each, one in soakTurnover of the players is erased, so the scores that the board keeps
// stop growing after the first third.
const soakParts, soakTurnover = 12, 4

// soak samples a node's resource usage while its periods roll over about a hundred times and viewers come and go. The board
// keeps every score, and has a league, prizes and a webhook. With no leak, the last third of the samples is no higher than
// the middle third.
func soak(ctx context.Context, r *runner) (*table, error) {
	const target = 1.2
	players, viewers := max(minPlayers, r.Players/100), max(1, r.Viewers/10)
	period := max(3*time.Second, (r.Soak / 100).Truncate(time.Second)) // a shorter one would end before its ranks are announced
	t := newTable(fmt.Sprintf("Soak with a league, a webhook and kept scores: %s players, %s writes, periods of %s, %s viewers who come and go",
		count(players), perSecond(float64(r.Rate)), period, count(viewers)),
		"Store", "After", "Write p99", "Webhooks delivered", "Waiting", "Node memory", "Goroutines", "Redis memory", "Redis keys")
	changing := `{"name":"w","every":"%[1]s","keep":3,"grace":"0s","prizes":[{"name":"cup","ranks":[1,3]}]},` +
		`{"name":"carried","every":"%[1]s","keep":3,"carry":0.5},{"name":"sliding","last":"%[2]s","step":"%[1]s"}`
	spec := boardSpec{settings: strings.Join([]string{windows(allTime, fmt.Sprintf(changing, period, 3*period)), keepsAll, leagueSetting, `"announce":1`}, ",")}
	return t, r.eachStore(func(kind store) error {
		s, err := r.deployBoard(ctx, kind, "soak", spec, players)
		if err != nil {
			return err
		}
		hook, err := r.receiveWebhooks(ctx, s)
		if err != nil {
			return err
		}
		var readings [][]float64
		began := time.Now()
		for part := range soakParts {
			p99, reading, err := r.soakPart(ctx, s, viewers)
			backlog, failure := hook.backlog(ctx)
			if err = errors.Join(err, failure); err != nil {
				return fmt.Errorf("%w\n%s", err, s.node.Logs())
			}
			cells := []string{s.title, seconds(time.Since(began)), millis(p99), count(int(hook.deliveries.Load())), count(backlog), megabytes(reading[0]), count(int(reading[1]))}
			if s.redis {
				cells = append(cells, megabytes(reading[2]), count(int(reading[3])))
			}
			t.add(cells...)
			if readings = append(readings, reading); part < soakParts-1 {
				if err = r.eraseShare(ctx, s, part%soakTurnover); err != nil {
					return err
				}
			}
		}

		verdicts := []string{s.title, "Last third, times the middle", "", "", ""}
		for column := range readings[0] {
			values := each(readings, func(reading []float64) float64 { return reading[column] })
			growth := slices.Max(values[soakParts*2/3:]) / slices.Max(values[soakParts/3:soakParts*2/3])
			verdicts = append(verdicts, fmt.Sprintf("%.2f; %s", growth, atMost(growth, target, "")))
		}
		t.add(verdicts...)
		if err = pollUntil(ctx, ioTimeout, func() (bool, error) { return hook.deliveries.Load() > 0, nil }); err != nil {
			return fmt.Errorf("no webhook came: %w", err)
		}
		return s.board.verify(ctx, s.node)
	})
}

// soakPart writes while groups of viewers come and go, and reads the resource usage while the last is connected.
func (r *runner) soakPart(ctx context.Context, s *deployment, viewers int) (p99 time.Duration, reading []float64, err error) {
	views := func(i int) string {
		player := playerID(i % len(s.board.scores))
		view := []string{"window=all", "window=w", "window=carried", "window=sliding", "group_of=" + player}[i%5]
		return fmt.Sprintf("%s&limit=%d&me=%s", view, 1+i%23, player)
	}
	write, length := addScore.at(r.Rate), r.Soak/soakParts
	write.ranks = anyRanks // a period may end before the reply
	due := time.Now().Add(length)
	samples, err := runDuring(ctx, 0, func(ctx context.Context) (err error) {
		for reading == nil && err == nil {
			var group *viewerGroup
			if group, err = s.connectViewers(ctx, viewers, r.Connections, boardSize, views); err == nil {
				err = errors.Join(sleep(ctx, min(2*time.Second, length)), context.Cause(group.ctx))
			}
			if err == nil && time.Now().After(due) {
				reading, err = s.resourceUsage(ctx)
			}
			group.close()
		}
		return err
	}, r.stream(s, write))
	if err != nil {
		return 0, nil, err
	}
	return samples[0].p99, reading, nil
}

// eraseShare erases one in soakTurnover of the players. An erase is a 503 while a period of theirs is being recorded.
func (r *runner) eraseShare(ctx context.Context, s *deployment, share int) error {
	const connections = 8 // an erase visits every table, so many at once would overload the node
	return distribute(ctx, s.node.Addr(), connections, len(s.board.scores)/soakTurnover, func(ctx context.Context, c *client, i int) error {
		player := i*soakTurnover + share
		if s.board.scores[player].Swap(0) == 0 { // they have not scored since their last erase
			return nil
		}
		retried := false
		return pollUntil(ctx, ioTimeout, func() (bool, error) {
			_, err := c.send(writeKey, http.MethodDelete, s.board.path+"/players/"+playerID(player), "")
			switch refusal := fmt.Sprint(err); {
			case strings.HasPrefix(refusal, "refused: 503"):
				retried = true
				return false, nil
			case strings.HasPrefix(refusal, "refused: 404") && retried: // the try that failed had erased them
				return true, nil
			}
			return true, err
		})
	})
}

// resourceUsage returns the node's memory and goroutines, then the memory and keys of its Redis, if it has one.
func (s *deployment) resourceUsage(ctx context.Context) ([]float64, error) {
	held, err := residentMemory(ctx, s.node.PID())
	goroutines, failure := s.metric(ctx, "go_goroutines")
	if err = errors.Join(err, failure); err != nil || !s.redis {
		return []float64{held, goroutines}, err
	}
	used, err := s.memory(ctx)
	keys, failure := s.client.DBSize(ctx).Result()
	return []float64{held, goroutines, used, float64(keys)}, errors.Join(err, failure)
}

func (s *deployment) metric(ctx context.Context, name string) (float64, error) {
	var text strings.Builder
	if err := adminCall(ctx, s.node, http.MethodGet, "/metrics", "", &text); err != nil {
		return 0, err
	}
	return parseMetric(text.String(), name+" ")
}
