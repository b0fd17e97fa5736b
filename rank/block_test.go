package rank_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

// An interruptedStore runs a function once, just before a commit or just after a read of the blocks.
type interruptedStore struct {
	store.Store
	beforeCommit, afterScan atomic.Pointer[func()]
	blockReads              atomic.Int64
}

func (s *interruptedStore) Commit(ctx context.Context, shard store.Shard, batch store.Batch) (store.Receipt, error) {
	if interrupt := s.beforeCommit.Swap(nil); interrupt != nil {
		(*interrupt)()
	}
	return s.Store.Commit(ctx, shard, batch)
}

func (s *interruptedStore) Read(ctx context.Context, shard store.Shard, queries []store.Query) ([]store.Answer, store.Head, error) {
	answers, head, err := s.Store.Read(ctx, shard, queries)
	for _, query := range queries {
		if query.Table != board.Blocks {
			continue
		}
		if s.blockReads.Add(1); query.Op != store.Scan {
			continue
		}
		if interrupt := s.afterScan.Swap(nil); interrupt != nil {
			(*interrupt)()
		}
	}
	return answers, head, err
}

func isBlocked(t *testing.T, n ranktest.Node, player string) bool {
	t.Helper()
	_, err := n.Submit(t.Context(), "game", rank.Score{Player: rank.ID(player), Score: "1"})
	if !rank.HasCode(err, rank.CodeBlocked) {
		require.NoError(t, err)
	}
	return err != nil
}

func TestAScoreThatIsAboutToCommitCannotPassABlock(t *testing.T) {
	t.Parallel()
	s := &interruptedStore{Store: memstore.New()}
	poster, moderator := ranktest.NewNode(s, rank.Options{}), ranktest.NewNode(s.Store, rank.Options{})
	poster.NewBoard(t, "game", `{}`)
	require.False(t, isBlocked(t, poster, "cy"))
	require.Zero(t, s.blockReads.Load(), "a board with no blocks must not look for one")

	for _, player := range []string{"ann", "bo"} { // the board's first block, and a later one
		s.beforeCommit.Store(new(func() {
			_, err := moderator.EraseAcross(t.Context(), rank.Selection{Boards: rank.Patterns{"*"}}, player, true)
			assert.NoError(t, err)
		}))
		require.True(t, isBlocked(t, poster, player))
		export, err := poster.ExportPlayer(t.Context(), "game", player)
		require.NoError(t, err)
		require.Equal(t, &rank.PlayerExport{Board: "game", Blocked: true}, export)
	}
}

func TestBlocksThatChangeWhileTheyAreCopiedAreNotLost(t *testing.T) {
	t.Parallel()
	for name, renew := range map[string]func(ranktest.Node) error{
		"reset": func(n ranktest.Node) error { return n.Reset(t.Context(), "game") },
		"replace": func(n ranktest.Node) error {
			return n.Replace(t.Context(), "game", func(*rank.Draft) error { return nil })
		},
	} {
		s := &interruptedStore{Store: memstore.New()}
		admin, moderator := ranktest.NewNode(s, rank.Options{}), ranktest.NewNode(s.Store, rank.Options{})
		admin.NewBoard(t, "game", `{"shards":2}`)
		require.NoError(t, moderator.Block(t.Context(), "game", "ann"))
		s.afterScan.Store(new(func() {
			_, err := moderator.Unblock(t.Context(), "game", "ann")
			assert.NoError(t, err)
			assert.NoError(t, moderator.Block(t.Context(), "game", "bo"))
		}))
		require.NoError(t, renew(admin), name)
		require.Nil(t, s.afterScan.Load(), name)
		require.False(t, isBlocked(t, moderator, "ann"), name)
		require.True(t, isBlocked(t, moderator, "bo"), name)
	}
}

func TestBlocksMatchAModelThroughResetsReplacesAndNewRules(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		ctx, random := t.Context(), rand.New(rand.NewPCG(20, 1))
		nodes := []ranktest.Node{ranktest.NewNode(site(), rank.Options{}), ranktest.NewNode(site(), rank.Options{})}
		nodes[0].NewBoard(t, "game", `{"history":"all"}`)
		node := func() ranktest.Node { return nodes[random.IntN(2)] }
		players, blocked := []string{"ann", "bo", "cy", "di"}, map[string]bool{}
		toggle := func() {
			player := players[random.IntN(len(players))]
			if blocked[player] = !blocked[player]; blocked[player] {
				require.NoError(t, node().Block(ctx, "game", player))
			} else {
				wasBlocked, err := node().Unblock(ctx, "game", player)
				require.NoError(t, err)
				require.True(t, wasBlocked)
			}
		}
		for step := range 40 {
			switch random.IntN(6) {
			case 0:
				require.NoError(t, node().Reset(ctx, "game"))
				node().NewBoard(t, "game", fmt.Sprintf(`{"shards":%d}`, 1+random.IntN(3)))
			case 1:
				require.NoError(t, node().Replace(ctx, "game", func(*rank.Draft) error { toggle(); return nil }))
			case 2:
				node().NewBoard(t, "game", fmt.Sprintf(`{"decimals":%d}`, random.IntN(3)))
				require.NoError(t, node().RunDueTasks(ctx))
			default:
				toggle()
			}
			for _, player := range players {
				require.Equal(t, blocked[player], isBlocked(t, node(), player), "%s at step %d", player, step)
			}
		}
	})
}

func TestAResetKeepsMoreBlocksThanOneCommitHolds(t *testing.T) {
	t.Parallel()
	n := ranktest.NewNode(memstore.New(), rank.Options{})
	n.NewBoard(t, "game", `{}`)
	var players []string
	for i := range 1000 {
		players = append(players, fmt.Sprint("player-", i))
		require.NoError(t, n.Block(t.Context(), "game", players[i]))
	}
	require.NoError(t, n.Reset(t.Context(), "game"))
	require.False(t, slices.ContainsFunc(players, func(player string) bool { return !isBlocked(t, n, player) }))

	require.NoError(t, n.DeleteBoard(t.Context(), "game"))
	n.NewBoard(t, "game", `{}`)
	require.False(t, isBlocked(t, n, players[0]))
}
