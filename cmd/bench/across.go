package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// acrossBoards times each call about one player who has a score on every board. Each round has a new player.
func acrossBoards(ctx context.Context, r *runner) (*table, error) {
	sizes := slices.Compact([]int{min(100, r.Boards), min(1000, r.Boards)})
	t := newTable("One player on many boards", append([]string{"Store", "Call"}, each(sizes, func(n int) string { return count(n) + " boards" })...)...)
	return t, r.eachStore(func(kind store) error {
		s, err := r.deployEmpty(ctx, kind)
		if err != nil {
			return err
		}
		rows := make([][]string, len(acrossCalls))
		for _, size := range sizes {
			r.logf("One player on %s boards (%s)", count(size), s.name)
			times, err := r.timeAcross(ctx, s, size)
			if err != nil {
				return err
			}
			for i := range rows {
				rows[i] = append(rows[i], millis(median(times[i])))
			}
		}
		for i, c := range acrossCalls {
			t.add(append([]string{s.title, c.what}, rows[i]...)...)
		}
		return nil
	})
}

// An acrossCall's path has PLAYER and BOARDS in it. One with no path posts a score to each board.
type acrossCall struct{ what, method, path, body string }

var acrossCalls = []acrossCall{
	{"Post a score to each", http.MethodPost, "", ""},
	{"Show", http.MethodGet, "PLAYER?boards=BOARDS", ""},
	{"Rename", http.MethodPatch, "PLAYER?boards=BOARDS", `{"name":"Ann"}`},
	{"Export", http.MethodGet, "PLAYER/export?boards=BOARDS", ""},
	{"Erase", http.MethodDelete, "PLAYER?boards=BOARDS", ""},
	{"Post again", http.MethodPost, "", ""},
	{"Erase and block", http.MethodDelete, "PLAYER?boards=BOARDS&block=true", ""},
	{"Unblock", http.MethodDelete, "PLAYER/block?boards=BOARDS", ""},
}

// timeAcross makes some boards, and returns the times of each of acrossCalls on them.
func (r *runner) timeAcross(ctx context.Context, s *deployment, boards int) ([][]time.Duration, error) {
	prefix := fmt.Sprintf("of%d-", boards)
	err := distribute(ctx, s.node.Addr(), r.Connections, boards, func(ctx context.Context, _ *client, i int) error {
		return adminCall(ctx, s.node, http.MethodPut, fmt.Sprint("/v1/boards/", prefix, i), "{}", nil)
	})
	times := make([][]time.Duration, len(acrossCalls))
	for round := 0; err == nil && round < r.Rounds; round++ {
		for i := 0; err == nil && i < len(acrossCalls); i++ {
			began := time.Now()
			err = acrossCalls[i].send(ctx, s, playerID(round), prefix, boards)
			times[i] = append(times[i], time.Since(began))
		}
	}
	return times, err
}

// send makes the call, and checks that it reached every board.
func (c acrossCall) send(ctx context.Context, s *deployment, player, prefix string, boards int) error {
	path, body := "/v1/players/"+strings.NewReplacer("PLAYER", player, "BOARDS", prefix+"*").Replace(c.path), c.body
	if c.path == "" {
		scores := make([]string, boards)
		for i := range scores {
			scores[i] = fmt.Sprintf(`{"board":"%s%d","player":%q,"score":1}`, prefix, i, player)
		}
		path, body = "/v1/scores", `{"scores":[`+strings.Join(scores, ",")+`]}`
	}
	var reply struct {
		Boards  []struct{} `json:"boards"`
		Results []struct{} `json:"results"`
		Failed  int        `json:"failed"`
	}
	err := adminCall(ctx, s.node, c.method, path, body, &reply)
	if reached := len(reply.Boards) + len(reply.Results) - reply.Failed; err == nil && reached != boards {
		return fmt.Errorf("%q reached %d of %d boards", c.what, reached, boards)
	}
	return err
}
