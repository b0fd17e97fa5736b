package sqlstore

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/redisstore"
)

// cellsOfEveryKind returns cells in every kind of table, and queries that tell the kinds apart.
func cellsOfEveryKind() (change store.Change, queries []store.Query) {
	for i := range 300 {
		change.Put = append(change.Put, store.Cell{Table: store.Table{Name: "records"}, ID: fmt.Sprint(i), Value: fmt.Sprint("\x00", i)})
	}
	for _, table := range []store.Table{
		{Name: "plain}:state", Kind: store.Plain},
		{Name: "plain dense", Kind: store.Plain, Ties: store.Dense},
		{Name: "keyed", Kind: store.Keyed, KeyLen: 8},
		{Name: "keyed dense", Kind: store.Keyed, KeyLen: 8, Ties: store.Dense},
		{Name: "keyed unique", Kind: store.Keyed, KeyLen: 8, Ties: store.Unique},
	} {
		for i := range int64(300) {
			change.Put = append(change.Put, store.Cell{Table: table, ID: fmt.Sprint(i), Value: store.IntKey(store.MaxPlain - i%7)})
		}
		queries = append(queries, store.Query{Op: store.Range, Table: table, Offset: 100, Limit: 300, With: "records"})
	}
	return change, queries
}

func TestNodesThatStartAtOnceOnANewDatabaseTakeInWhatRedisHas(t *testing.T) {
	t.Parallel()
	for name, database := range databases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newDeployment(t)
			p.database = database(t)
			change, queries := cellsOfEveryKind()
			alone := p.connect(redisstore.Options{Volatile: true})
			_, err := alone.Commit(t.Context(), board, newBatch(change))
			p.NoError(err)
			want, head, err := alone.Read(t.Context(), board, queries)
			p.NoError(err)

			nodes := make([]*node, 4)
			var starts errgroup.Group
			for i := range nodes {
				starts.Go(func() (err error) {
					nodes[i], err = p.tryNode()
					return err
				})
			}
			p.NoError(starts.Wait())
			_, err = alone.Commit(t.Context(), board, newBatch(change))
			p.ErrorContains(err, "--database")
			p.ErrorContains(alone.Destroy(t.Context(), board), "--database")

			p.do("flushall")
			copied, err := Peek(t.Context(), Place{Database: p.database}, board)
			p.NoError(err)
			for _, s := range []store.Store{copied, nodes[0]} {
				got, gotHead, err := s.Read(t.Context(), board, queries)
				p.NoError(err)
				p.Equal(want, got)
				p.Equal(head, gotHead)
			}
		})
	}
}

func TestTakingRedisInStartsAgainAfterACrash(t *testing.T) {
	t.Parallel()
	p := newDeployment(t)
	alone := p.connect(redisstore.Options{Volatile: true})
	for _, shard := range []store.Shard{catalog, board} {
		_, err := alone.Commit(t.Context(), shard, newBatch(everyone(10, 1)))
		p.NoError(err)
	}
	failing, steps := &hookedIndex{Store: p.connect(redisstore.Options{Journalled: true})}, 0
	failing.intercept(func(call func() error, step *store.Step) error {
		if step != nil {
			if steps++; steps == 2 {
				return errLost
			}
		}
		return call()
	})
	_, err := Open(t.Context(), failing, p.database, Options{First: catalog, Log: quiet})
	p.ErrorIs(err, errLost)
	p.ErrorContains(Copy(t.Context(), Place{Database: p.database}, Place{Folder: t.TempDir()}, nil), "no data yet")

	n := p.node()
	p.do("flushall")
	n.holds(scoresOf(10, 1))
}

func TestARedisWithOtherDataIsLeftAlone(t *testing.T) {
	t.Parallel()
	ours, theirs := newDeployment(t), newDeployment(t)
	ours.node().commit(change("ann", 0, 1))
	alone := theirs.connect(redisstore.Options{Volatile: true})
	_, err := alone.Commit(t.Context(), board, newBatch(change("bob", 0, 2)))
	require.NoError(t, err)

	mixed := *theirs
	mixed.database = ours.database
	_, err = mixed.tryNode()
	require.ErrorIs(t, err, errOtherData)
	n := theirs.node()
	_, err = mixed.tryNode()
	require.ErrorIs(t, err, errOtherOwner)
	n.holds(map[string]int64{"bob": 2})
}

func TestANodeStopsRepairingARedisThatAnotherDatabaseHasTaken(t *testing.T) {
	t.Parallel()
	p := newDeployment(t)
	old := p.node()
	old.commit(change("ann", 0, 1))

	// This is the cure for a database that is lost.
	p.do("del", "rankcast:database")
	p.database = sqliteFile(t)
	n := p.node()
	n.commit(change("bob", 0, 2))

	p.ErrorIs(old.check(t.Context()), errOtherOwner)
	p.ErrorIs(old.try(change("cy", 0, 3)), errOtherOwner)
	n.holds(map[string]int64{"ann": 1, "bob": 2})
}

func TestARedisThatEvictsIsRefusedEvenWithADatabase(t *testing.T) {
	t.Parallel()
	p := newDeployment(t)
	p.do("config", "set", "maxmemory", "1gb", "maxmemory-policy", "allkeys-lru")
	_, err := redisstore.Open(t.Context(), p.url, redisstore.Options{Journalled: true, Log: quiet})
	p.ErrorContains(err, "noeviction")

	p.do("config", "set", "maxmemory-policy", "noeviction")
	p.do("acl", "setuser", "default", "-config")
	p.node().commit(change("ann", 0, 1))
}
