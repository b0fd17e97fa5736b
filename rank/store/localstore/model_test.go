package localstore

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
)

const modelPlayers = 12

var counter = store.Table{Name: "counter"}

// A post adds points to a player. Each takes the next number of a counter, which gives the order in which they took effect.
type post struct {
	number, points int64
	player         string
	leader         []store.Row // after one in three posts
	place          store.Answer
}

func (p *post) run(tx *batch.Tx) error {
	numberIn := func(value string) int64 {
		if value == "" {
			return 0
		}
		return store.KeyInt(value)
	}
	p.number = numberIn(tx.Get(counter, "posts")) + 1
	tx.Put(counter, "posts", store.IntKey(p.number))
	tx.Put(scores, p.player, store.IntKey(numberIn(tx.Get(scores, p.player))+p.points))
	tx.Then(store.Query{Op: store.Place, Table: scores, ID: p.player}, &p.place)
	if p.leader = nil; p.points%3 == 0 {
		p.leader = tx.First(scores, 1)
	}
	return nil
}

// A sight is what a caller read after their post.
type sight struct {
	after  *post
	number int64
	place  store.Answer
}

func placeIn(totals map[string]int64, player string) store.Answer {
	ahead := 0
	for _, total := range totals {
		if total < totals[player] {
			ahead++
		}
	}
	return store.Answer{Value: store.IntKey(totals[player]), Ahead: ahead, Count: ahead}
}

func TestTwoNodesThatLoseNoticesAgreeWithAModel(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t, noPersistence...)
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random, target := rand.New(rand.NewPCG(seed, 0)), batch.Target{Shard: newShard(), Board: "b", Rev: 1}
			nodes := []*node{newNode(t, server.URL(), plenty), newNode(t, server.URL(), plenty)}
			shards := []batch.Shard{batch.NewBatcher(nodes[0].Store, batch.Hooks{}).Shard(target), batch.NewBatcher(nodes[1].Store, batch.Hooks{}).Shard(target)}
			nodes[0].put(target.Shard)

			var sights []*sight
			for round := range 12 {
				busy, rivals := random.IntN(2), random.IntN(3)*random.IntN(4)
				if round%6 == 0 {
					nodes[0].copyOf(target.Shard)
					nodes[1].copyOf(target.Shard)
				}
				nodes[random.IntN(2)].redis.deaf.Store(round%6 == 4)
				var callers sync.WaitGroup
				for caller := range 48 {
					shard, own := shards[busy], make([]*sight, 3)
					if caller < rivals {
						shard = shards[1-busy]
					}
					for i := range own {
						own[i] = &sight{after: &post{player: fmt.Sprint(random.IntN(modelPlayers)), points: random.Int64N(9) - 4}}
					}
					sights = append(sights, own...)
					callers.Go(func() { postAndRead(t, shard, own) })
				}
				callers.Wait()
				nodes[0].redis.deaf.Store(false)
				nodes[1].redis.deaf.Store(false)
			}
			checkSights(t, sights)
			nodes[0].agrees(target.Shard)
			nodes[1].agrees(target.Shard)
		})
	}
}

func postAndRead(t *testing.T, shard batch.Shard, sights []*sight) {
	t.Helper()
	for _, s := range sights {
		assert.NoError(t, shard.Update(t.Context(), s.after.run))
		answers, err := shard.Read(batch.WithLocalReads(t.Context()),
			store.Query{Op: store.Get, Table: counter, ID: "posts"}, store.Query{Op: store.Place, Table: scores, ID: s.after.player})
		if assert.NoError(t, err) {
			s.number, s.place = store.KeyInt(answers[0].Value), answers[1]
		}
	}
}

// checkSights replays the posts in their order, and compares every answer with the totals at its moment.
func checkSights(t *testing.T, sights []*sight) {
	t.Helper()
	slices.SortFunc(sights, func(a, b *sight) int { return int(a.after.number - b.after.number) })
	readAt, totals := map[int64][]*sight{}, map[string]int64{}
	for i, s := range sights {
		p := s.after
		require.EqualValues(t, i+1, p.number, "each post counts once")
		require.GreaterOrEqual(t, s.number, p.number, "a node reads its own writes")
		totals[p.player] += p.points
		require.Equal(t, placeIn(totals, p.player), p.place)
		for _, row := range p.leader {
			require.Equal(t, store.Answer{Value: row.Key}, placeIn(totals, row.ID))
		}

		readAt[s.number] = append(readAt[s.number], s)
		for _, reader := range readAt[p.number] {
			require.Equal(t, placeIn(totals, reader.after.player), reader.place)
		}
	}
}
