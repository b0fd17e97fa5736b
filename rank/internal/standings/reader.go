// Package standings reads a board: pages of a table, the rows of some players, the rows around
// one, and snapshots. Ranks are exact. On a board of one shard, a reply shows one instant. On a
// board of several, each shard is read at its own instant.
//
// Ranking players among themselves (by tags, combined segments or an area) takes several reads on any
// board, so each row may be of a different instant. The same goes for a snapshot.
package standings

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/changefeed"
	"github.com/rankcast/rankcast/rank/store"
)

// A Reader reads the boards of a store. All its methods may be called at once.
type Reader struct {
	batcher *batch.Batcher
	feed    *changefeed.Feed
	now     func() time.Time
	settle  func(*board.Window) bool

	medium, large *limiter
	flights       flights
}

// NewReader returns a reader. When it finds a window's tasks unfinished it
// calls settle, and reads once more if that returns true.
func NewReader(batcher *batch.Batcher, feed *changefeed.Feed, now func() time.Time, settle func(*board.Window) bool) *Reader {
	return &Reader{
		batcher: batcher, feed: feed, now: now, settle: settle, flights: flights{waiting: map[string]*flight{}},
		medium: newLimiter(32, 2*manyRows, 16), large: newLimiter(MaxAmong/4, MaxAmong, 3),
	}
}

// A reading is the state of one reply while it is read.
type reading struct {
	ReadSet
	Source
	reader   *Reader
	now      time.Time
	rowTable store.Table
	tallies  store.Table // with no name if the rows have none
	unranked bool        // rowTable has the unranked players
	progress []progress  // for each shard, if the window has seals
}

func (r *Reader) begin(ctx context.Context, slot board.Slot, now time.Time) *reading {
	shards, table := slot.Board.Shards, slot.Rows(false)
	t := &reading{
		ReadSet: ReadSet{Slot: slot, Positions: make([]store.Position, shards), Sizes: make([]int, shards), table: table.Name},
		Source:  Source{ctx: ctx, board: slot.Board, batcher: r.batcher, feed: r.feed, unsettled: make([]bool, shards)},
		reader:  r, now: now, rowTable: table, tallies: talliesOf(slot),
	}
	if slot.HasSeal() {
		t.progress = make([]progress, shards)
	}
	return t
}

// size is how many rows the table had when each shard was last asked.
func (t *reading) size() (rows int) {
	for _, size := range t.Sizes {
		rows += size
	}
	return rows
}

func (t *reading) settling() bool { return slices.Contains(t.unsettled, true) }

// read calls run with a reading of a table, under the limiter. If the table was
// settling and its tasks could be waited for, it calls run once more.
func read[T any](ctx context.Context, r *Reader, b *board.Board, table Table, rows int, run func(*reading) (T, error)) (reply T, err error) {
	for again := true; ; again = false {
		now := r.now()
		slot, err := table.Find(b, now)
		if err != nil {
			return reply, err
		}
		t := r.begin(ctx, slot, now)
		err = t.limited(rows, func() (err error) {
			if err = t.readOutboxes(); err == nil {
				reply, err = run(t)
			}
			return err
		})
		if !again || t.stale.Load() || !t.settling() || !r.settle(slot.Window) {
			return reply, err
		}
	}
}

// ask sends each shard its own queries, and skips the shards that have none.
func (t *reading) ask(queries func(shard int) []store.Query) ([][]store.Answer, error) {
	return t.askSome(func(shard int) ([]store.Query, bool) {
		asked := queries(shard)
		return asked, len(asked) > 0
	})
}

// askAll sends the same queries, or none, to every shard.
func (t *reading) askAll(queries ...store.Query) ([][]store.Answer, error) {
	return t.askSome(func(int) ([]store.Query, bool) { return queries, true })
}

// askOne sends queries to one shard. It also reads the table's size and,
// the first time, the progress of the window's tasks.
func (t *reading) askOne(shard int, queries ...store.Query) ([]store.Answer, error) {
	return t.askThrough(t.shard(shard), shard, queries)
}

// fewQueries is as many as a read of one player takes.
const fewQueries = 8

// queryBuffers spares the small reads, which are most, the largest of their allocations.
var queryBuffers = sync.Pool{New: func() any { return new([fewQueries]store.Query) }}

// askThrough is askOne with the shard's handle.
func (t *reading) askThrough(handle batch.Shard, shard int, queries []store.Query) ([]store.Answer, error) {
	n, first := len(queries), t.isUnread(shard)
	var progress []store.Query
	if first {
		if progress = t.Slot.ProgressQueries(); t.Slot.HasSeal() {
			progress = append(progress, store.Query{Op: store.Get, Table: t.Slot.Progress(), ID: board.SealID})
		}
	}
	buffer := queryBuffers.Get().(*[fewQueries]store.Query)
	defer queryBuffers.Put(buffer)
	all := append(slices.Grow(buffer[:0], n+1+len(progress)), queries...)
	answers, position, err := t.readFrom(handle, append(append(all, store.Query{Op: store.Size, Table: t.rowTable}), progress...))
	if err != nil {
		return nil, err
	}
	// A page depends on every round of queries, so its ReadSet has the position of the first.
	if t.Sizes[shard] = answers[n].Count; first {
		state := progressOf(t.Slot, answers[n+1:])
		t.Positions[shard], t.unsettled[shard] = position, !t.Slot.Settled(state.answers, t.now) || t.Slot.AwaitsSeal(state.seal, t.now)
		if t.progress != nil {
			t.progress[shard] = state
		}
	}
	return answers[:n], nil
}

// readRemaining reads the shards that have not been asked anything, because a total and a ReadSet need them all.
func (t *reading) readRemaining() error {
	if !slices.Contains(t.Positions, store.Position{}) {
		return nil
	}
	_, err := t.askSome(func(shard int) ([]store.Query, bool) { return nil, t.isUnread(shard) })
	return err
}

func (t *reading) isUnread(shard int) bool { return t.Positions[shard] == store.Position{} }

func (t *reading) askSome(queries func(shard int) (_ []store.Query, wanted bool)) ([][]store.Answer, error) {
	all := make([][]store.Answer, len(t.Sizes))
	var shards []int
	var asked [][]store.Query
	for shard := range all {
		some, wanted := queries(shard)
		if !wanted {
			continue
		}
		handle, isLocal := t.shard(shard).Local(t.ctx)
		if !isLocal {
			shards, asked = append(shards, shard), append(asked, some)
			continue
		}
		var err error
		if all[shard], err = t.askThrough(handle, shard, some); err != nil { // a goroutine would cost more than the read
			return nil, err
		}
	}
	if len(shards) == 0 {
		return all, nil
	}
	return all, batch.Each(len(shards), func(i int) (err error) {
		all[shards[i]], err = t.askOne(shards[i], asked[i]...)
		return err
	})
}

// rowsAfter asks for the rows after a cursor, with their profiles and tallies.
func (t *reading) rowsAfter(c cursor, limit int) store.Query {
	return store.Query{Op: store.Range, Table: t.rowTable, Key: c.key, ID: c.id, Limit: limit, With: board.Profiles.Name, Also: t.tallies.Name}
}

// rank ranks consecutive rows, given how many rows are before the first and how many places are ahead of it.
func (t *reading) rank(rows []store.Row, before, ahead int) []ranked {
	out := make([]ranked, len(rows))
	for i, row := range rows {
		if i == 0 {
			out[i] = ranked{row, ahead + 1}
		} else {
			out[i] = out[i-1].next(row, before+i, t.rowTable.Ties)
		}
	}
	return out
}

// Page reads a view.
func (r *Reader) Page(ctx context.Context, b *board.Board, v *View) (*Page, error) {
	return read(ctx, r, b, v.Table, v.rowsRead(v.Limit), func(t *reading) (*Page, error) {
		bounds, err := v.bounds(t.Slot.Window, t.now)
		if err != nil {
			return nil, err
		}
		if v.Unranked {
			t.listUnranked()
		}
		var rows []ranked
		switch {
		case v.Segments != nil:
			return t.intersection(v, &bounds)
		case v.Players != nil:
			return t.namedPage(v, &bounds)
		case v.Limit > 0:
			rows, err = t.scan(bounds.after, bounds.minRank-1, v.Offset, v.Limit+1)
		default:
			_, err = t.askAll()
		}
		return t.page(rows, &bounds, v.Limit), err
	})
}

// rowsRead returns about how many rows are read to show so many of a view. It returns zero for several
// segments, because those go through the limiter later, once their sizes are known.
func (v *View) rowsRead(shown int) int {
	if v.Segments != nil {
		return 0
	}
	return max(shown, 2*len(v.Players)) // a rank and a profile for each named player
}

// scan returns rows as store.Range does, from all shards.
func (t *reading) scan(after cursor, skip, offset, limit int) ([]ranked, error) {
	if len(t.Sizes) > 1 {
		return t.scanShards(after, skip, offset, limit)
	}
	query := t.rowsAfter(after, limit)
	query.Skip, query.Offset = skip, offset
	answers, err := t.askAll(query)
	if err != nil {
		return nil, err
	}
	found := answers[0][0]
	return t.rank(found.Rows, found.Count, found.Ahead), nil
}
