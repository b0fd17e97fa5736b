package sqlstore

import (
	"context"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
	"github.com/rankcast/rankcast/rank/store/sqlstore/mysqltest"
	"github.com/rankcast/rankcast/rank/store/sqlstore/pgtest"
	"github.com/rankcast/rankcast/rank/store/storetest"
)

func (n *node) background() {
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { n.Run(ctx) })
	n.tb.Cleanup(func() {
		stop()
		running.Wait()
	})
}

func TestAStoreKeepsTheContractOfAStore(t *testing.T) {
	t.Parallel()
	for name, where := range map[string]func(*testing.T) (redis, database string){
		"Redis and PostgreSQL": func(t *testing.T) (string, string) {
			return redistest.Start(t, noPersistence...).URL(), pgtest.Start(t).URL()
		},
		"Redis and MySQL": func(t *testing.T) (string, string) {
			return redistest.Start(t, noPersistence...).URL(), mysqltest.NewDatabase(t)
		},
		"a cluster and SQLite": func(t *testing.T) (string, string) {
			return redistest.StartCluster(t, noPersistence...).URL(), sqliteFile(t)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := &deployment{Assertions: require.New(t), tb: t}
			p.url, p.database = where(t)
			n := p.node()
			n.background()
			storetest.Run(t, func(*testing.T) store.Store { return n.Store })
		})
	}
}
