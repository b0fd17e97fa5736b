package activity

import (
	"context"
	"time"

	"github.com/rankcast/rankcast/rank"
)

const (
	// indexTask brings one shard's index up to date. Its key is the window's ID.
	indexTask = "index-activity"

	// indexDelay lets changes gather, so that one run of the task applies many.
	indexDelay = time.Second
)

// A Feature counts active players. Once it is registered, all its methods may be called at once.
type Feature struct{ host *rank.Host }

// New returns the feature, for Engine.Use.
func New() *Feature { return new(Feature) }

// Register implements rank.Feature.
func (f *Feature) Register(h *rank.Host) {
	f.host = h
	h.HandleTask(indexTask, f.runTask)
	h.OnRowChange(onRowChange)
	h.OnBoardChange(onBoardChange)
	h.OnErase(rank.Eraser{After: f.afterErase})
	h.OnListPlayers(playerTables)
	h.OnExport(rank.Exporter{Name: "activity", Read: f.exportPlayer})
}

// indexable returns the windows that can have an index.
func indexable(b *rank.Board) (windows []*rank.Window) {
	for _, w := range b.Windows {
		if w.Kind == rank.Fixed {
			windows = append(windows, w)
		}
	}
	return windows
}

func (f *Feature) runTask(ctx context.Context, task rank.Task) (time.Time, error) {
	for _, w := range indexable(task.Board) {
		if w.ID == task.Key {
			return index{w, f.host, task.Shard}.step(ctx, f.host.Now())
		}
	}
	return time.Time{}, nil // the window has been deleted
}

// onRowChange queues a player's arrival in a tracked period, or their departure. While the period is being
// scanned it queues every change, as a row that moves may pass the cursor. A period that is not tracked
// costs one look-up, which all the writes of a batch share.
func onRowChange(p *rank.PlayerTx, change rank.RowChange) {
	slot := change.Slot
	if slot.Kind != rank.Fixed || slot.Segment != "" {
		return
	}
	key := p.Get(index{Window: slot.Window}.tracked(), periodID(slot.Period))
	if key != "" && (change.From == "" || change.To == "" || !isScanned(key)) {
		queueChange(p, slot, change.To != "")
	}
}

// onBoardChange schedules the task for a board that release 0.1.0 stored, whose index may be
// behind, and for a window that has been given a keep, whose index must then expire.
func onBoardChange(catalog *rank.Tx, before, after *rank.Board) {
	if before == nil || after == nil {
		return
	}
	for _, w := range indexable(after) {
		if old, err := before.Window(w.Name); before == after || err == nil && old.Keep == nil && w.Keep != nil {
			rank.ScheduleInShards(catalog, after, indexTask, w.ID)
		}
	}
}

// afterErase queues the player's departure from the periods that are no longer
// kept. Those have no rows, so the erase did not reach onRowChange for them.
func (f *Feature) afterErase(ctx context.Context, b *rank.Board, player string) error {
	return f.host.Do(ctx, b, &rank.PlayerOp{Player: player, Run: func(p *rank.PlayerTx) error {
		for _, w := range indexable(b) {
			for t := parseTimeline(p.Get(index{Window: w}.timelines(), player)); len(t) > 0; t = t[2:] {
				for slot := (rank.Slot{Window: w, Period: t[0]}); slot.Period < min(t[1], w.Oldest(p.Now)); slot = slot.Next() {
					queueChange(p, slot, false)
				}
			}
		}
		return nil
	}})
}

// playerTables has the list of players cover the timelines, which outlast the periods that are kept.
func playerTables(b *rank.Board) (tables []rank.PlayerTable) {
	for _, w := range indexable(b) {
		tables = append(tables, rank.PlayerTable{Table: index{Window: w}.timelines()})
	}
	return tables
}
