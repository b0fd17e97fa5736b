package sqlstore

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rankcast/rankcast/rank/store"
)

var seeds = flag.Uint64("seeds", 12, "how many seeded histories to simulate")

var guards = store.Table{Name: "guards"}

// A simulation runs real nodes on a real Redis and journal, one call at a time.
// Around each call to Redis a node may crash, have its call sent twice, or pause
// while other nodes act and Redis loses data. So a seed decides a whole history.
//
// Its clients add to scores and delete players, each under a guard, as the
// engine does. A guard holds its request's number in the shard's history.
type simulation struct {
	*deployment
	random *rand.Rand
	idle   []*node
	faulty bool

	snapshots []map[string]string
	requests  []*request // of this incarnation of the shard
}

type request struct {
	id, player   string
	add          int64 // 0 deletes
	acknowledged bool
}

func TestNoHistoryOfFaultsLosesOrDoublesAScore(t *testing.T) {
	t.Parallel()
	p := newDeployment(t)
	nodes := []*node{p.node(), p.node(), p.node()}
	for _, n := range nodes {
		n.exec(`PRAGMA synchronous = OFF`)
		n.limits.chunk, n.limits.rebuildLease = 16, 0
	}
	for seed := range *seeds {
		t.Log("seed", seed)
		s := &simulation{deployment: p, random: rand.New(rand.NewPCG(seed, 1)), idle: slices.Clone(nodes)}
		for _, n := range nodes {
			n.hooked.intercept(s.injectFaults)
		}
		for range 2 { // the second incarnation of the shard meets snapshots of the first
			s.faulty, s.requests = true, nil
			for range 25 {
				s.act()
			}
			s.faulty = false
			s.check(nodes[0])
			p.NoError(nodes[1].Destroy(t.Context(), board))
		}
	}
	for _, repair := range []string{undid, replayed, rebuilt} {
		p.Positive(nodes[0].logs.count(repair)+nodes[1].logs.count(repair)+nodes[2].logs.count(repair), repair)
	}
}

func (s *simulation) chance(percent int) bool { return s.faulty && s.random.IntN(100) < percent }

func (s *simulation) injectFaults(call func() error, _ *store.Step) error {
	s.pause()
	if s.chance(3) {
		return errLost
	}
	err := call()
	s.pause()
	if s.chance(6) {
		return errLost
	}
	if s.chance(6) {
		return call()
	}
	return err
}

func (s *simulation) pause() {
	for s.chance(8) {
		s.act()
	}
}

func (s *simulation) act() {
	ctx, roll := s.tb.Context(), s.random.IntN(100)
	switch {
	case roll < 15:
		s.snapshot()
	case roll < 30 && len(s.snapshots) > 0:
		s.rollBack(s.snapshots[max(0, len(s.snapshots)-1-s.random.IntN(3))])
	case roll < 33:
		s.rollBack(nil)
	case len(s.idle) > 0:
		i := s.random.IntN(len(s.idle))
		n := s.idle[i]
		s.idle = slices.Delete(s.idle, i, i+1)
		defer func() { s.idle = append(s.idle, n) }()

		switch {
		case roll < 40:
			_ = n.repair(board).wait(ctx, 0) // it may crash
		case roll < 45:
			s.NoError(n.db.maintain(ctx, n.limits, true))
		case roll < 47:
			n.exec(`UPDATE rankcast_shards SET expires = 1 WHERE expires > 0`)
		case roll < 60 && len(s.requests) > 0:
			s.send(n, s.requests[s.random.IntN(len(s.requests))])
		default:
			r := &request{id: fmt.Sprint(len(s.requests)), player: fmt.Sprint("p", s.random.IntN(3)), add: s.random.Int64N(5)}
			s.requests = append(s.requests, r)
			s.send(n, r)
		}
	}
}

func (s *simulation) snapshot() {
	client, snapshot := s.redis.Client(), map[string]string{}
	for _, key := range client.Keys(s.tb.Context(), "*board*").Val() {
		snapshot[key] = client.Dump(s.tb.Context(), key).Val()
	}
	s.snapshots = append(s.snapshots, snapshot)
}

// rollBack keeps the connections, so that no node is warned.
func (s *simulation) rollBack(snapshot map[string]string) {
	ctx := s.tb.Context()
	_, err := s.redis.Client().Pipelined(ctx, func(pipe redis.Pipeliner) error {
		pipe.FlushAll(ctx)
		for key, value := range snapshot {
			pipe.Restore(ctx, key, 0, value)
		}
		return nil
	})
	s.NoError(err)
}

// send makes one attempt at a request.
func (s *simulation) send(n *node, r *request) {
	cells := []store.Cell{{Table: guards, ID: r.id}, {Table: guards, ID: "count"}, {Table: scores, ID: r.player}}
	var queries []store.Query
	for _, cell := range cells {
		queries = append(queries, store.Query{Op: store.Get, Table: cell.Table, ID: cell.ID})
	}
	answers, head, err := n.Read(s.tb.Context(), board, queries)
	if err != nil || head.Stale {
		return
	}
	for i := range cells {
		cells[i].Value = answers[i].Value
	}

	change := store.Change{Expect: cells}
	if cells[0].Value == "" {
		change.Put = slices.Clone(cells)
		number := store.IntKey(intOf(cells[1].Value) + 1)
		change.Put[0].Value, change.Put[1].Value, change.Put[2].Value = number, number, ""
		if r.add != 0 {
			change.Put[2].Value = store.IntKey(intOf(cells[2].Value) + r.add)
		}
	}
	batch := newBatch(change)
	batch.Seen = head.Position
	receipt, err := n.Commit(s.tb.Context(), board, batch)
	s.False(errors.Is(err, errDamaged) || errors.Is(err, store.ErrStale), err)
	r.acknowledged = r.acknowledged || err == nil && !receipt.Results[0].Refused
}

func intOf(key string) int64 {
	if key == "" {
		return 0
	}
	return store.KeyInt(key)
}

// check has Redis repaired, and compares it and the journal with the requests taken in order, once each.
func (s *simulation) check(n *node) {
	ctx := s.tb.Context()
	s.NoError(n.Repair(ctx))
	counted := map[int64]*request{}
	for _, r := range s.requests {
		answers, _, err := n.index.Read(ctx, board, []store.Query{{Op: store.Get, Table: guards, ID: r.id}})
		s.NoError(err)
		if number := intOf(answers[0].Value); number != 0 {
			s.Nil(counted[number], "two requests took one turn")
			counted[number] = r
		} else {
			s.False(r.acknowledged, "request %s was lost", r.id)
		}
	}

	want := map[string]int64{}
	for i, number := range slices.Sorted(maps.Keys(counted)) {
		s.EqualValues(i+1, number, "a request was counted twice")
		if r := counted[number]; r.add == 0 {
			delete(want, r.player)
		} else {
			want[r.player] += r.add
		}
	}
	n.redisHolds(want)
	n.journalHolds(want)
}
