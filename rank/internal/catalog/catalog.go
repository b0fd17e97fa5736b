// Package catalog keeps the list of boards and their settings, in a shard of
// its own. A change of settings applies on every node before the call returns.
//
// Nodes cache boards and are not told of changes. A change first raises the revision
// of the board's shards, which is called fencing them. The store then refuses a node
// that has older settings, and that node loads the new ones and tries again.
package catalog

import (
	"context"
	"errors"
	"time"

	"github.com/go-json-experiment/json"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/store"
)

// Shard is where the catalog is kept.
const Shard store.Shard = "catalog"

// Target is the catalog's shard, for features that keep records there.
var Target = batch.Target{Shard: Shard, Rev: 1, Create: true, Private: true}

var (
	records     = store.Table{Name: "boards"}
	allNames    = store.Table{Name: "all", Kind: store.Plain}
	publicNames = store.Table{Name: "public", Kind: store.Plain}

	// nameKey is the key of every row in the two lists, which leaves them in order of name.
	nameKey = store.IntKey(0)
)

// OwnedBy is the prefix of the catalog's tables that deleting a board drops.
func OwnedBy(b *board.Board) string { return "of/" + b.ID + "/" }

const (
	cacheSize = 50_000

	// changeTimeout is how long a change of settings may take before the node that
	// began it is assumed to have died.
	changeTimeout = time.Second
)

var errBusy = fault.Overloaded.New("the board's settings keep changing; try again")

// A Catalog reads and changes the boards' records. It is safe for concurrent use.
type Catalog struct {
	store   store.Store
	batcher *batch.Batcher
	now     func() time.Time
	cache   *lru.Cache[string, cached]

	// OnChange are called in the commit that makes, revises or deletes a board. Set it before the catalog is used.
	OnChange []func(tx *batch.Tx, before, after *board.Board)

	// OnRevise are called with each new revision before it is saved, and may change its FeatureState. Set it as OnChange.
	OnRevise []func(before, after *board.Board) error

	// HurryRerank is called by Put with a board that has Pending settings, and returns the board as it then is. Set it as OnChange.
	HurryRerank func(context.Context, *board.Board) *board.Board

	// ChangedRules each name what a revision changes that a board with scores must keep, or return "". Set it as OnChange.
	ChangedRules []func(before, after *board.Board) string
}

type cached struct {
	record string
	board  *board.Board
}

// New returns the catalog of a store.
func New(s store.Store, batcher *batch.Batcher, now func() time.Time) *Catalog {
	boards, _ := lru.New[string, cached](cacheSize) // fails only for a size below 1
	return &Catalog{store: s, batcher: batcher, now: now, cache: boards}
}

// With calls use with a board. If use fails because the settings were out of date, With loads
// the new ones and calls it again. If use succeeds without calling the board's shards, nothing
// has checked that its settings were current.
func (c *Catalog) With(ctx context.Context, name string, use func(*board.Board) error) (err error) {
	do := func(b *board.Board) error {
		if err := Authorize(ctx, b); err != nil {
			return err
		}
		return use(b)
	}
	k, wasCached := c.cache.Get(name)
	b := k.board
	if !wasCached {
		if b, err = c.Load(ctx, name); err != nil {
			return err
		}
	}
	if err = do(b); !errors.Is(err, store.ErrStale) && (!wasCached || !mayDependOnSettings(err)) {
		return err
	}
	return c.retry(ctx, b, err, do)
}

// mayDependOnSettings reports whether newer settings might avoid an error.
func mayDependOnSettings(err error) bool {
	return err != nil && !fault.Is(err, fault.NoPlayer, fault.IDConflict, fault.RateLimited,
		fault.Internal, fault.Unavailable, fault.Overloaded, fault.Stopping, fault.TooManyViewers, fault.TooManyViews)
}

type authorizationKey struct{}

// WithAuthorization returns a context under which a board is used or changed only if check returns no error.
func WithAuthorization(ctx context.Context, check func(*board.Board) error) context.Context {
	return context.WithValue(ctx, authorizationKey{}, check)
}

// Authorize returns the error of the context's authorization for a board, if it has one.
func Authorize(ctx context.Context, b *board.Board) error {
	if check, ok := ctx.Value(authorizationKey{}).(func(*board.Board) error); ok {
		return check(b)
	}
	return nil
}

// retry reloads a board after do has failed with it, and calls do again if the settings have changed.
func (c *Catalog) retry(ctx context.Context, b *board.Board, failure error, do func(*board.Board) error) error {
	for began, pause := time.Now(), time.Millisecond; time.Since(began) < 3*changeTimeout; pause = min(2*pause, changeTimeout/10) {
		stale := errors.Is(failure, store.ErrStale)
		fresh, err := c.Load(ctx, b.Name)
		switch {
		case !stale && (fresh == b || fault.Is(err, fault.Unavailable, fault.Overloaded)):
			return failure
		case err != nil:
			return err
		case fresh != b:
		case time.Since(began) < changeTimeout:
			time.Sleep(pause) // a change has reached the shards and not yet the catalog
		default:
			if fresh, err = c.unblock(ctx, b); err != nil {
				return err
			}
		}
		b = fresh
		if failure = do(b); !errors.Is(failure, store.ErrStale) {
			return failure
		}
	}
	return errBusy
}

// Load returns a board as it is now.
func (c *Catalog) Load(ctx context.Context, name string) (*board.Board, error) {
	if err := input.CheckName("the board's name", name); err != nil {
		return nil, err
	}
	answers, _, err := c.batcher.Shard(Target).ReadOrStale(ctx, store.Query{Op: store.Get, Table: records, ID: name})
	if err != nil {
		return nil, err
	}
	return c.decode(name, answers[0].Value)
}

// decode parses and caches a board's record. It returns the same *Board while the record is unchanged.
func (c *Catalog) decode(name, record string) (*board.Board, error) {
	if record == "" {
		c.cache.Remove(name)
		return nil, fault.NoBoard.New("there is no board %q; an admin makes one with PUT /v1/boards/%[1]s", name)
	}
	if k, ok := c.cache.Peek(name); ok && k.record == record {
		return k.board, nil
	}
	var stored board.Record
	if err := json.Unmarshal([]byte(record), &stored); err != nil {
		return nil, err
	}
	b, err := board.New(stored)
	if err == nil {
		c.cache.Add(name, cached{record, b})
	}
	return b, err
}

// List returns up to limit boards whose names come after the given one, in order.
func (c *Catalog) List(ctx context.Context, after string, limit int, onlyPublic bool) ([]*board.Board, error) {
	query := store.Query{Op: store.Range, Table: allNames, Key: nameKey, ID: after, Limit: limit, With: records.Name}
	if onlyPublic {
		query.Table = publicNames
	}
	answers, _, err := c.batcher.Shard(Target).ReadOrStale(ctx, query)
	if err != nil {
		return nil, err
	}
	boards := make([]*board.Board, len(answers[0].Rows))
	for i, row := range answers[0].Rows {
		if boards[i], err = c.decode(row.ID, row.Record); err != nil {
			return nil, err
		}
	}
	return boards, nil
}

// Each calls visit with every board, until it fails.
func (c *Catalog) Each(ctx context.Context, visit func(*board.Board) error) error {
	for after := ""; ; {
		boards, err := c.List(ctx, after, 100, false)
		if err != nil || len(boards) == 0 {
			return err
		}
		for _, b := range boards {
			if err := visit(b); err != nil {
				return err
			}
			after = b.Name
		}
	}
}
