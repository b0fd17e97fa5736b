package activity

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"sync"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/store"
)

// sweepEvery is how often a node looks for work that no reader has started.
const sweepEvery = time.Minute

// A Counter is one node's way to activity. All its methods may be called at once.
type Counter struct {
	host  *rank.Host
	log   *slog.Logger
	woken chan struct{}

	mu      sync.Mutex
	waiting map[indexName]index
}

type indexName struct {
	shard  store.Shard
	window string
}

// New returns a counter. A large range settles only while Run runs.
func New(host *rank.Host, log *slog.Logger) *Counter {
	return &Counter{host: host, log: log, woken: make(chan struct{}, 1), waiting: map[indexName]index{}}
}

// Run takes a step for each index that is behind, in turn, until ctx ends. An
// index on which another node is at work is left to that one.
func (c *Counter) Run(ctx context.Context) {
	sweep := time.NewTicker(sweepEvery)
	defer sweep.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-sweep.C:
			c.report(ctx, c.host.EachBoard(ctx, func(b *rank.Board) error {
				for shard := range b.Shards {
					c.startAll(b, shard)
				}
				return ctx.Err()
			}))
		case <-c.woken:
			c.round(ctx)
		}
	}
}

func (c *Counter) round(ctx context.Context) {
	c.mu.Lock()
	waiting := c.waiting
	c.waiting = map[indexName]index{}
	c.mu.Unlock()
	for _, x := range waiting {
		if ctx.Err() != nil {
			return
		}
		caughtUp, err := c.step(ctx, x)
		if c.report(ctx, err); err == nil && !caughtUp {
			c.start(x)
		}
	}
}

// report logs a failure. The next read or sweep starts the work again.
func (c *Counter) report(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil && !errors.Is(err, store.ErrStale) && !errors.Is(err, errOvertaken) {
		c.log.WarnContext(ctx, "counting activity stopped, and will be resumed", "error", err)
	}
}

// step lets an index reach back twice as far as its window keeps periods.
func (c *Counter) step(ctx context.Context, x index) (caughtUp bool, err error) {
	oldest := int64(math.MinInt64)
	if now := c.host.Now(); x.Keep != nil {
		oldest = 2*x.Oldest(now) - x.Calendar.At(now.Unix()).End
	}
	return x.step(ctx, oldest)
}

func (c *Counter) start(x index) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.waiting[indexName{x.Board.Target(x.shard).Shard, x.ID}] = x
	select {
	case c.woken <- struct{}{}:
	default:
	}
}

func (c *Counter) startAll(b *rank.Board, shard int) {
	for _, w := range b.Windows {
		if w.Kind == board.Fixed {
			c.start(index{w, c.host, shard})
		}
	}
}

// PlayerTables puts the players in an index, which outlasts the periods that are kept, in the list of players.
func PlayerTables(b *rank.Board) (tables []rank.PlayerTable) {
	for _, w := range b.Windows {
		if w.Kind == board.Fixed {
			tables = append(tables, rank.PlayerTable{Table: index{Window: w}.timelines()})
		}
	}
	return tables
}

// Eraser has an erased player taken out of the indexes, in the background.
func (c *Counter) Eraser() rank.Eraser { return rank.Eraser{After: c.forget} }

// forget reports the periods that are no longer kept. Erasing has reported the rest.
func (c *Counter) forget(ctx context.Context, b *rank.Board, player string) error {
	defer c.startAll(b, b.ShardOf(player))
	return c.host.Do(ctx, b, &rank.PlayerOp{Player: player, Run: func(p *rank.PlayerTx) error {
		for _, w := range b.Windows {
			if w.Kind != board.Fixed {
				continue
			}
			t := parseTimeline(p.Get(index{Window: w}.timelines(), player))
			for ; len(t) > 0; t = t[2:] {
				for slot := (rank.Slot{Window: w, Period: t[0]}); slot.Period < min(t[1], w.Oldest(p.Now)); slot = slot.Next() {
					p.Report(slot, ledger.Absent)
				}
			}
		}
		return nil
	}})
}
