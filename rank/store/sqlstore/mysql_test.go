package sqlstore

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/sqlstore/mysqltest"
)

func newMySQLDeployment(t *testing.T) *deployment {
	p := newDeployment(t)
	p.database = mysqltest.NewDatabase(t)
	return p
}

// A wire is a proxy to MySQL. It counts round trips, and can cut a connection when it carries a COMMIT.
type wire struct {
	requests            atomic.Int64
	cutBefore, cutAfter atomic.Bool
}

// throughWire makes the deployment's later nodes connect through a proxy.
func (p *deployment) throughWire() *wire {
	link, err := url.Parse(p.database)
	p.NoError(err)
	listener, err := new(net.ListenConfig).Listen(p.tb.Context(), "tcp", "127.0.0.1:0")
	p.NoError(err)
	w, target := &wire{}, link.Host
	link.Host = listener.Addr().String()
	p.database = link.String()

	var relays sync.WaitGroup
	relays.Go(func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			server, err := new(net.Dialer).DialContext(context.Background(), "tcp", target)
			if err != nil {
				_ = client.Close()
				continue
			}
			relays.Go(func() { w.forward(client, server) })
			relays.Go(func() { _, _ = io.Copy(client, server); _ = client.Close() })
		}
	})
	p.tb.Cleanup(func() {
		p.NoError(listener.Close())
		relays.Wait()
	})
	return w
}

// forward passes on the client's packets, each of which starts with its length in three bytes and a sequence number.
func (w *wire) forward(client, server net.Conn) {
	defer server.Close()
	for header := make([]byte, 4); ; {
		if _, err := io.ReadFull(client, header); err != nil {
			return
		}
		packet := make([]byte, int(header[0])|int(header[1])<<8|int(header[2])<<16)
		_, err := io.ReadFull(client, packet)
		commits := bytes.Contains(packet, []byte("; COMMIT"))
		if err != nil || commits && w.cutBefore.Swap(false) {
			return
		}
		if commits && w.cutAfter.Swap(false) {
			_ = client.Close()
			_, _ = server.Write(slices.Concat(header, packet))
			return
		}
		w.requests.Add(1)
		_, _ = server.Write(slices.Concat(header, packet))
	}
}

func TestAWriteToMySQLTakesOneRoundTrip(t *testing.T) {
	t.Parallel()
	p := newMySQLDeployment(t)
	w := p.throughWire()
	n := p.node()
	n.db.pool.SetMaxIdleConns(1)
	n.commit(change("ann", 0, 1))
	before := w.requests.Load()
	for i := range int64(20) {
		n.commit(change("ann", i+1, i+2))
	}
	// A connection checks its server now and then, with three queries.
	p.Contains([]int64{20, 23}, w.requests.Load()-before)
}

func TestAWriteCountsOnceThoughItsConnectionToMySQLIsLostAtTheCommit(t *testing.T) {
	t.Parallel()
	p := newMySQLDeployment(t)
	w := p.throughWire()
	n := p.node()
	total := int64(1)
	n.commit(change("ann", 0, total))
	for _, cut := range []*atomic.Bool{&w.cutBefore, &w.cutAfter} {
		for _, entries := range []int{1, 2} { // in one round trip, and in a transaction
			if entries == 2 {
				n.applyUnsaved(newBatch(change("ann", total, total+1)))
				total++
			}
			batch := newBatch(change("ann", total, total+1))
			total++
			cut.Store(true)
			_, err := n.Commit(t.Context(), board, batch)
			p.Error(err)
			p.Eventually(func() bool {
				receipt, err := n.Commit(t.Context(), board, batch)
				return err == nil && !receipt.Results[0].Refused
			}, patience, poll)
			n.journalHolds(map[string]int64{"ann": total})
		}
	}
	_, err := Check(t.Context(), Place{Database: p.database})
	p.NoError(err)
}

// InnoDB shows a commit before it is synced, so an answer that rests on another node's commit needs a sync of its own.
func TestASaveThatFindsItsEntriesInMySQLStillChangesARow(t *testing.T) {
	t.Parallel()
	p := newMySQLDeployment(t)
	n := p.node()
	n.commit(change("ann", 0, 1))
	tail, err := n.index.Tail(t.Context(), board)
	p.NoError(err)
	again, err := newSaveRequest(board, tail)
	p.NoError(err)
	p.Len(again.entries, 1)
	barriers := func() (count int) {
		p.NoError(n.db.pool.QueryRowContext(t.Context(), `SELECT COALESCE(SUM(commits + 1), 0) FROM rankcast_barriers`).Scan(&count))
		return count
	}
	before := barriers()
	p.NoError(n.db.save(t.Context(), []*saveRequest{again}))
	p.True(again.result.saved)
	p.Equal(before+1, barriers())
}

func TestASaveThatMySQLEndsForADeadlockIsRepeated(t *testing.T) {
	t.Parallel()
	p := newMySQLDeployment(t)
	n, root := p.node(), mysqltest.Connect(t, p.database)
	for _, shard := range []store.Shard{"a", "b"} {
		n.commitTo(shard, change("ann", 0, 1))
	}
	rival, err := root.BeginTx(t.Context(), nil)
	p.NoError(err)
	lock := func(statements string) {
		_, err := rival.ExecContext(t.Context(), statements)
		p.NoError(err)
	}
	// InnoDB ends the transaction that has written less.
	lock(`INSERT INTO rankcast_destroyed VALUES ('x')` + strings.Repeat(`, (UUID())`, 100) + `; UPDATE rankcast_shards SET expires = 1 WHERE name = 'b'`)
	var saving errgroup.Group
	saving.Go(func() error {
		return n.db.save(t.Context(), []*saveRequest{{shard: "a", destroy: true}, {shard: "b", destroy: true}})
	})
	p.Eventually(func() (waiting bool) {
		const find = `SELECT COUNT(*) > 0 FROM information_schema.processlist WHERE db = DATABASE() AND info LIKE 'UPDATE%''~b''%'`
		return root.QueryRowContext(t.Context(), find).Scan(&waiting) == nil && waiting
	}, patience, poll)
	lock(`UPDATE rankcast_shards SET expires = 1 WHERE name = 'a'`)
	p.NoError(rival.Rollback())
	p.NoError(saving.Wait())
	p.Empty(n.shardsInJournal())
}

func TestMySQLKeepsEveryByteOfLongKeysAndLargeEntries(t *testing.T) {
	t.Parallel()
	p := newMySQLDeployment(t)
	n := p.node()
	var cells []store.Cell
	var queries []store.Query
	for _, end := range []string{"a", "A", "a ", "a\x00", "'\\?$1", "\xf0\x9f\xfe"} {
		table := store.Table{Name: strings.Repeat("t", 1000) + end}
		cells = append(cells, store.Cell{Table: table, ID: "id", Value: end}, store.Cell{Table: guards, ID: strings.Repeat("i", 2040) + end, Value: end})
	}
	n.commit(put(cells...))
	// With every byte escaped, this is too large for a packet of MariaDB's.
	cells = append(cells, store.Cell{Table: guards, ID: "large", Value: strings.Repeat("'", minPacket/2+1)})
	large := newBatch(put(cells[len(cells)-1]))
	p.EventuallyWithT(func(c *assert.CollectT) { // a busy machine may not save it in time
		_, err := n.Commit(t.Context(), board, large)
		assert.NoError(c, err)
	}, patience, poll)
	for _, cell := range cells {
		queries = append(queries, store.Query{Op: store.Get, Table: cell.Table, ID: cell.ID})
	}
	for range 2 {
		p.NoError(n.db.maintain(t.Context(), tiny, true))
	}
	state, err := n.db.shard(t.Context(), board)
	p.NoError(err)
	p.Zero(state.journalBytes)

	copied, err := Peek(t.Context(), Place{Database: p.database}, board)
	p.NoError(err)
	answers, _, err := copied.Read(t.Context(), board, queries)
	p.NoError(err)
	for i, cell := range cells {
		p.True(cell.Value == answers[i].Value, "cell %d", i)
	}
}

func TestASetUpOfMySQLThatWasCutOffIsFinished(t *testing.T) {
	t.Parallel()
	p := newMySQLDeployment(t)
	root := mysqltest.Connect(t, p.database)
	firstHalf, _, found := strings.Cut(mysqlLayout, "CREATE TABLE IF NOT EXISTS rankcast_pages")
	p.True(found)
	for _, done := range []string{
		`SET default_storage_engine = InnoDB; CREATE TABLE rankcast_migrations (version BIGINT PRIMARY KEY); ` + firstHalf + `DO 0`,
		`DELETE FROM rankcast_migrations`, // every other step was done
	} {
		_, err := root.ExecContext(t.Context(), done)
		p.NoError(err)
		_, err = Check(t.Context(), Place{Database: p.database})
		p.ErrorIs(err, fs.ErrNotExist)

		n := p.node()
		n.commit(put(score("ann", 1)))
		n.journalHolds(map[string]int64{"ann": 1})
		n.exec(`SELECT * FROM standings`)
	}
}

// MySQL has its layout in one file, which a new migration must change too.
func TestMySQLHasTheColumnsThatTheMigrationsMake(t *testing.T) {
	t.Parallel()
	columns := func(address, query string) (names []string) {
		db, err := create(address)
		require.NoError(t, err)
		defer db.close()
		require.NoError(t, db.setUp(t.Context(), func() error { return nil }))
		var table, column string
		require.NoError(t, db.Each(t.Context(), []any{&table, &column}, func() {
			if !slices.Contains([]string{"rankcast_file", "rankcast_barriers", "rankcast_standings_lease"}, table) { // the last is no longer used
				names = append(names, table+"."+column)
			}
		}, query))
		return names
	}
	require.ElementsMatch(t,
		columns(sqliteFile(t), `SELECT s.name, c.name FROM sqlite_schema AS s, pragma_table_info(s.name) AS c`),
		columns(mysqltest.NewDatabase(t), `SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = DATABASE()`))
}

func TestMySQLEndsAnIdleConnectionSoonOnlyDuringAWrite(t *testing.T) {
	t.Parallel()
	db, err := connect(mysqltest.NewDatabase(t))
	require.NoError(t, err)
	defer db.close()
	var timeouts []string
	for _, transaction := range []func(context.Context, func(*Tx) error) error{db.Write, db.read} {
		require.NoError(t, transaction(t.Context(), func(t *Tx) error {
			var seconds int
			_, err := t.first([]any{&seconds}, `SELECT @@wait_timeout`)
			timeouts = append(timeouts, fmt.Sprint(seconds))
			return err
		}))
	}
	require.Equal(t, []string{"10", "600"}, timeouts)
}
