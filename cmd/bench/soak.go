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

// soak samples a node's resource usage while its periods roll over about a hundred times and viewers come and go. With
// no leak, the last third of the samples is no higher than the middle third.
func soak(ctx context.Context, r *runner) (*table, error) {
	const samples, target = 12, 1.2
	players, viewers := max(minPlayers, r.Players/100), max(1, r.Viewers/10)
	period := max(time.Second, (r.Soak / 100).Truncate(time.Second))
	t := newTable(fmt.Sprintf("Soak: %s players, %s writes, periods of %s, %s viewers who come and go", count(players), perSecond(float64(r.Rate)), period, count(viewers)),
		"Store", "After", "Node memory", "Goroutines", "Redis memory", "Redis keys")
	settings := windows(allTime, fmt.Sprintf(`{"name":"w1","every":"%s","keep":3},{"name":"w2","every":"%[1]s","keep":3,"carry":0.5},{"name":"w3","last":"%s","step":"%[1]s"}`, period, 3*period))
	views := func(i int) string {
		return fmt.Sprintf("window=%s&limit=%d&me=%s", []string{"all", "w1", "w2", "w3"}[i%4], 1+i%25, playerID(i%players))
	}
	return t, r.eachStore(func(kind store) error {
		s, err := r.deployBoard(ctx, kind, "soak", boardSpec{settings: settings}, players)
		if err != nil {
			return err
		}
		var readings [][]float64
		began := time.Now()
		_, err = runDuring(ctx, 0, func(ctx context.Context) error {
			for len(readings) < samples {
				due := began.Add(r.Soak * time.Duration(len(readings)+1) / samples)
				group, err := s.connectViewers(ctx, viewers, r.Connections, boardSize, views)
				if err == nil {
					err = errors.Join(sleep(ctx, min(2*time.Second, r.Soak/samples)), context.Cause(group.ctx))
				}
				if err == nil && time.Now().After(due) {
					var reading []float64
					reading, err = s.resourceUsage(ctx)
					readings = append(readings, reading)
				}
				if group.close(); err != nil {
					return err
				}
			}
			return nil
		}, r.stream(s, addScore.at(r.Rate)))
		if err != nil {
			return err
		}

		verdicts := []string{s.title, "Last third, times the middle"}
		for column := range readings[0] {
			values := each(readings, func(reading []float64) float64 { return reading[column] })
			growth := slices.Max(values[samples*2/3:]) / slices.Max(values[samples/3:samples*2/3])
			verdicts = append(verdicts, fmt.Sprintf("%.2f; %s", growth, atMost(growth, target, "")))
		}
		for i, reading := range readings {
			cells := []string{s.title, seconds(r.Soak * time.Duration(i+1) / samples), megabytes(reading[0]), count(int(reading[1]))}
			if s.redis {
				cells = append(cells, megabytes(reading[2]), count(int(reading[3])))
			}
			t.add(cells...)
		}
		t.add(verdicts...)
		return s.board.verify(ctx, s.node)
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
