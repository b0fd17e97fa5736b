package main

import (
	"context"
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/golang-jwt/jwt/v5"
)

// A loopback is the host and port of a peer on this machine, given as a URL.
type loopback string

// UnmarshalText refuses any other machine, because the load is heavy and results compare only on the same cores.
func (l *loopback) UnmarshalText(url []byte) error {
	addr, err := netip.ParseAddrPort(strings.TrimSuffix(strings.TrimPrefix(string(url), "http://"), "/"))
	if err != nil || !addr.Addr().IsLoopback() {
		return fmt.Errorf("%q must be a loopback address and port, such as http://127.0.0.1:8880", url)
	}
	*l = loopback(addr.String())
	return nil
}

// The names of the peers that the benchmark starts itself.
const handWrittenName, bareRedisName = "Hand-written", "Bare pipelined ZINCRBY"

// A peer is another leaderboard server. Podium and Nakama are already running, and may keep their boards from an
// earlier run.
type peer struct {
	name  string
	addr  loopback
	board *board          // holds only what this run added
	calls map[string]call // by the name of a workload's peerCall

	size  func(context.Context) (int, error)
	post  func(context.Context, []entry) error
	score func(ctx context.Context, player int) (int64, error)
}

// podium speaks the HTTP API of github.com/topfreegames/podium.
func podium(addr loopback, players int) *peer {
	b := &board{path: fmt.Sprintf("/l/bench%d", players), scores: make([]atomic.Int64, players)}
	send := func(ctx context.Context, method, path, body string, reply any) error {
		return fetch(ctx, method, "http://"+string(addr)+b.path+path, writeKey, strings.NewReader(body), reply)
	}
	return &peer{
		name: "Podium", addr: addr, board: b,
		calls: map[string]call{
			"write":  {method: http.MethodPatch, path: "/members/{player}/score", body: `{"increment":7}`, ranks: 1, points: 7},
			"top":    {method: http.MethodGet, path: "/top/1?pageSize=10", ranks: 10},
			"rank":   {method: http.MethodGet, path: "/members/{player}", ranks: 1},
			"around": {method: http.MethodGet, path: "/members/{player}/around?pageSize=11", ranks: 11},
		},
		size: func(ctx context.Context) (int, error) {
			var reply struct {
				Count int `json:"count"`
			}
			err := send(ctx, http.MethodGet, "/members-count", "", &reply)
			return reply.Count, err
		},
		post: func(ctx context.Context, batch []entry) error {
			members := each(batch, func(e entry) string { return fmt.Sprintf(`{"publicID":%q,"score":%d}`, e.Player, e.Score) })
			return send(ctx, http.MethodPut, "/scores", `{"members":[`+strings.Join(members, ",")+"]}", nil)
		},
		score: func(ctx context.Context, player int) (int64, error) {
			var reply entry
			err := send(ctx, http.MethodGet, "/members/"+b.id(player), "", &reply)
			return reply.Score, err
		},
	}
}

// nakama speaks the client API of github.com/heroiclabs/nakama, in which a
// player writes with their own session token. Only server code can make a
// leaderboard, so "bench" must exist: descending, "incr", and with ranks.
func nakama(addr loopback, sessionKey string, players int) *peer {
	b := &board{boardSpec{prefix: "00000000-0000-4000-8000-0000"}, "/v2/leaderboard/bench", make([]atomic.Int64, players)}
	session := func(id string) string {
		return sign(sessionKey, jwt.MapClaims{"uid": id, "usn": id[len(id)-playerDigits:]})
	}
	anyone := session(b.id(0))
	get := func(path string, ranks int) call {
		return call{method: http.MethodGet, path: path, ranks: ranks, token: func(int) string { return anyone }}
	}
	type list struct {
		Size   int     `json:"rank_count"`
		Owners []entry `json:"owner_records"`
	}
	read := func(ctx context.Context, query string) (reply list, err error) {
		var text strings.Builder
		if err = fetch(ctx, http.MethodGet, "http://"+string(addr)+b.path+query, anyone, nil, &text); err == nil {
			err = json.Unmarshal([]byte(text.String()), &reply, json.StringifyNumbers(true))
		}
		return reply, err
	}
	return &peer{
		name: "Nakama", addr: addr, board: b,
		calls: map[string]call{
			// A write gets no rank if a concurrent write to the same player overtakes it.
			"write":  {method: http.MethodPost, body: `{"score":"7"}`, ranks: anyRanks, points: 7, token: func(player int) string { return session(b.id(player)) }},
			"top":    get("?limit=10", 10),
			"rank":   get("?owner_ids={player}", 1),
			"around": get("/owner/{player}?limit=11", anyRanks), // it lists fewer at the ends of the board
		},
		size: func(ctx context.Context) (int, error) {
			reply, err := read(ctx, "?limit=1")
			return reply.Size, err
		},
		post: func(ctx context.Context, batch []entry) error {
			return distribute(ctx, string(addr), 16, len(batch), func(_ context.Context, c *client, i int) error {
				_, err := c.send(session(batch[i].Player), http.MethodPost, b.path, fmt.Sprintf(`{"score":"%d"}`, batch[i].Score))
				return err
			})
		},
		score: func(ctx context.Context, player int) (int64, error) {
			reply, err := read(ctx, "?owner_ids="+b.id(player))
			if len(reply.Owners) == 0 {
				return 0, err
			}
			return reply.Owners[0].Score, nil
		},
	}
}

// readyPeers returns the hand-written handler, its Redis and the peers that were given, each with a board as large as
// ours. It starts and fills them on first use.
func (r *runner) readyPeers(ctx context.Context) ([]*peer, error) {
	if r.peers != nil {
		return r.peers, nil
	}
	handler, bare, err := r.handWrittenPeers(ctx)
	if err != nil {
		return nil, err
	}
	peers := []*peer{handler, bare}
	if r.Podium != "" {
		peers = append(peers, podium(r.Podium, r.Players))
	}
	if r.Nakama != "" {
		peers = append(peers, nakama(r.Nakama, r.NakamaKey, r.Players))
	}
	for _, p := range peers {
		size, err := p.size(ctx)
		if err == nil && size < r.Players {
			r.logf("Adding %s players (%s)", count(r.Players), p.name)
			if err = p.board.inBatches(ctx, 1, boardSpec{}.initialScores(r.Players), p.post); err == nil {
				size, err = p.size(ctx)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.name, err)
		}
		if size != r.Players {
			return nil, fmt.Errorf("%s has %d players on %s, not %d: empty it, or set --players", p.name, size, p.board.path, r.Players)
		}
	}
	r.peers = peers
	return peers, nil
}

// foreignPoints sums, over a sample of players, the points that this run did not add. The sum stays the same if the
// peer counts each write exactly once.
func (p *peer) foreignPoints(ctx context.Context) (points int64, err error) {
	const sampled = 500
	for player := range min(sampled, len(p.board.scores)) {
		score, err := p.score(ctx, player)
		if err != nil {
			return 0, fmt.Errorf("%s: %w", p.name, err)
		}
		points += score - p.board.scores[player].Load()
	}
	return points, nil
}
