// Package sqlview keeps the SQL view "standings" in step with the boards, for
// users' own joins and filters. Nothing else reads it.
//
// The commit that changes a row also marks its table as dirty, and a task then refreshes the board.
// The refresh copies each dirty table whole, a page at a time, into a generation that the view does not
// show. One short transaction then shows it in place of the last, so a query sees one copy of each table.
//
// Each board has a fencing token in SQL. A refresh replaces the token when it starts and again when it
// ends, and then records it in the catalog. If the two agree, the marks cover all that SQL lacks. If they
// differ, a refresh has failed or the database has lost writes, and the next refresh reads every table.
package sqlview

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store/sqlstore"
)

// DefaultEvery is the usual time between refreshes of a board.
const DefaultEvery = time.Minute

// The kinds of task. All but the first are in the catalog.
const (
	requestKind   = "sqlview-request" // passes a shard's request for a refresh on to the catalog
	refreshKind   = "sqlview-refresh" // its key is a board's name
	heartbeatKind = "sqlview-heartbeat"
	resyncKind    = "sqlview-resync"
)

// A Mirror is the feature that keeps the view. Every node of a store must have one, or its writes are not marked.
type Mirror struct {
	host    *rank.Host
	db      *sqlstore.DB
	every   time.Duration
	running *semaphore.Weighted // of refresh tasks
	writing sync.Mutex          // held for a transaction and the pause after it
}

// New returns a mirror that refreshes a changed board at an interval. With an
// interval of 0 it only marks what changes, and leaves the refreshes to other nodes.
func New(db *sqlstore.DB, every time.Duration) *Mirror {
	return &Mirror{db: db, every: every, running: semaphore.NewWeighted(maxRefreshes)}
}

// Register adds the mirror's hooks and tasks.
func (m *Mirror) Register(h *rank.Host) {
	m.host = h
	h.OnRowChange(func(p *rank.PlayerTx, change rank.RowChange) { markTable(p, change.Slot) })
	h.OnTallyChange(markTable)
	h.OnProfileChange(markPlayer)
	h.OnBoardChange(m.boardChanged)
	h.HandleTask(requestKind, m.passOnRequest)
	for kind, handler := range map[string]func(context.Context, rank.Task) (time.Time, error){
		refreshKind: m.runRefresh, heartbeatKind: m.heartbeat, resyncKind: m.resync,
	} {
		if m.every == 0 {
			handler = m.leaveToOthers
		}
		h.HandleTask(kind, handler)
	}
}

// Start turns the view on, unless it is on already. Call it once, after Engine.Use.
func (m *Mirror) Start(ctx context.Context) (err error) {
	if m.every != 0 {
		_, err = m.heartbeat(ctx, rank.Task{})
	}
	if errors.Is(err, rank.ErrContended) {
		return nil // another node has written the heartbeat
	}
	return err
}

// boardChanged has every table of a board read again, unless the change cannot have touched its rows.
func (m *Mirror) boardChanged(tx *rank.Tx, before, after *rank.Board) {
	switch {
	case after == nil:
		tx.Put(syncRecords, before.Name, "")
		tx.Schedule(refreshKind, before.Name, m.host.Now())
	case before == nil || before.Generation != after.Generation ||
		!maps.Equal(before.WindowIDs, after.WindowIDs) || !reflect.DeepEqual(before.Settings, after.Settings):
		tx.Put(syncRecords, after.Name, syncRecord{token: newToken()}.encode()) // a token that SQL does not have
		tx.Schedule(refreshKind, after.Name, m.host.Now())
	}
}
