package rank

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/catalog"
	"github.com/rankcast/rankcast/rank/internal/changefeed"
	"github.com/rankcast/rankcast/rank/internal/clock"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/internal/standings"
	"github.com/rankcast/rankcast/rank/internal/tasks"
	"github.com/rankcast/rankcast/rank/store"
)

// A Host is what a Feature may use of its engine. The methods that register something, whose
// names start with On or Handle, are for Feature.Register. The others may be called at any time, and at once.
type Host struct {
	engine    *Engine
	store     store.Store
	batcher   *batch.Batcher
	catalog   *catalog.Catalog
	ledger    *ledger.Ledger
	standings *standings.Reader
	feed      *changefeed.Feed
	tasks     *tasks.Runner
	clock     *clock.Clock
	now       func() time.Time
	log       *slog.Logger
	meters    *meters
	lastStamp atomic.Int64

	onCommit     []func(store.Notice)
	onForget     []func(*PlayerTx) bool
	exporters    []Exporter
	erasers      []Eraser
	playerTables []func(*Board) []PlayerTable
	settings     map[string]settingCheck
	patchFields  map[string]PatchField

	windowSettings map[string]windowCheck
	playerFields   []PlayerField
	freezes        []Freeze
}

// WithBoard calls do with a board's settings. A node remembers settings and is not told of changes:
// the store refuses any read or write under old ones, and WithBoard then calls do again with the new.
// So whatever takes a *Board belongs inside do, which must return the error that it gets.
func (h *Host) WithBoard(ctx context.Context, name string, do func(*Board) error) error {
	return h.catalog.With(ctx, name, do)
}

// WithBoard is [Host.WithBoard] for a function that has a result.
func WithBoard[T any](ctx context.Context, h *Host, name string, do func(*Board) (T, error)) (result T, err error) {
	err = h.catalog.With(ctx, name, func(b *Board) error {
		result, err = do(b)
		return err
	})
	return result, err
}

// LoadBoard reads a board's settings from the store.
func (h *Host) LoadBoard(ctx context.Context, name string) (*Board, error) {
	return h.catalog.Load(ctx, name)
}

// EachBoard calls visit with every board, until it fails.
func (h *Host) EachBoard(ctx context.Context, visit func(*Board) error) error {
	return h.catalog.Each(ctx, visit)
}

// Amend makes a new revision of a board, which binds every node before it returns. The function edit
// changes a copy of the record, whose maps and slices it must replace rather than change. If it returns
// a function, that changes the catalog's tables in the same commit. Both may be called several times.
func (h *Host) Amend(ctx context.Context, name string, edit func(*BoardRecord) (func(*Tx) error, error)) (*Board, error) {
	return h.catalog.Amend(ctx, name, edit)
}

// Shard returns one of a board's shards, which are numbered from 0. Board.ShardOf gives a player's.
func (h *Host) Shard(b *Board, shard int) Shard { return h.batcher.Shard(b.Target(shard)) }

// CatalogShard names the shard that lists all boards.
const CatalogShard = catalog.Shard

// Catalog returns the shard that lists all boards, for records and tasks that belong to no board's shard.
func (h *Host) Catalog() Shard { return h.batcher.Shard(catalog.Target) }

// OwnShard returns a shard for a feature's records that outlive boards, and that would be too many for the
// catalog, on which every board depends. The name is of ASCII letters. Schedule its tasks in the catalog, as none runs here.
func (h *Host) OwnShard(name string) Shard {
	return h.batcher.Shard(batch.Target{Shard: store.Shard("feature." + name), Rev: 1, Create: true, Private: true})
}

// EachShard calls do for each of a board's shards at once, and returns the first error.
func EachShard(b *Board, do func(shard int) error) error { return batch.Each(b.Shards, do) }

// OpenPlayer begins to change a player, in an op on that player's shard. Most features call Do instead.
func (h *Host) OpenPlayer(tx *Tx, b *Board, player string, now time.Time) *PlayerTx {
	return h.ledger.Open(tx, b, player, now)
}

// Engine returns the engine, for calls that take a board's name.
func (h *Host) Engine() *Engine { return h.engine }

// Standings returns the reader of ranks, for calls that take a *Board.
func (h *Host) Standings() *StandingsReader { return h.standings }

// ChangeFeed returns the node's subscription to the commits of all nodes.
func (h *Host) ChangeFeed() *ChangeFeed { return h.feed }

// Store returns the store, for what it can do beyond reads and commits. Those go through a Shard.
func (h *Host) Store() store.Store { return h.store }

// Log returns the engine's log.
func (h *Host) Log() *slog.Logger { return h.log }

// Now returns the engine's time.
func (h *Host) Now() time.Time { return h.now() }

// RetryWindow returns how long, at least, this node remembers a score's id.
func (h *Host) RetryWindow() time.Duration { return h.ledger.RetryWindow }

// Stamp returns the time, later at each call, so that scores have an order
// however coarse the clock. It is even, because a score's time uses its lowest bit as a flag.
func (h *Host) Stamp() time.Time {
	now := h.now().UnixNano() &^ 1
	for {
		last := h.lastStamp.Load()
		next := now
		if now <= last && last-now < int64(time.Second) { // past that, the clock was put right
			next = last + 2
		}
		if h.lastStamp.CompareAndSwap(last, next) {
			return time.Unix(0, next)
		}
	}
}
