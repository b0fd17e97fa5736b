package rank

import (
	"cmp"
	"context"
	crypto "crypto/rand"
	"crypto/sha256"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/internal/standings"
)

// listLimit is how many items a list has if its caller gives no limit.
const listLimit = 100

func pageLimit(limit int) int {
	if limit <= 0 {
		return listLimit
	}
	return min(limit, MaxLimit)
}

// Page reads some rows of a board from the store: by default the top ten of the first window.
func (e *Engine) Page(ctx context.Context, name string, view View) (*Page, error) {
	if err := checkView(&view); err != nil {
		return nil, err
	}
	return WithBoard(ctx, e.host, name, func(b *Board) (*Page, error) { return e.host.standings.Page(ctx, b, &view) })
}

// checkView gives a view its default limit, removes repeats from its lists, and refuses numbers that are out of range.
func checkView(view *View) error {
	if len(view.Players) > 0 { // an empty list that is not nil matches nobody
		view.Players = slices.Compact(slices.Sorted(slices.Values(view.Players)))
	}
	if view.Segments = slices.Compact(slices.Sorted(slices.Values(view.Segments))); view.Segments != nil && view.Segment != "" {
		return fault.Invalid.New("give a view Segment or Segments, not both")
	}
	if view.Limit == 0 {
		view.Limit = cmp.Or(len(view.Players), DefaultLimit)
	}
	return cmp.Or(
		input.CheckRange("limit", view.Limit, 1, MaxLimit),
		input.CheckRange("offset", view.Offset, 0, math.MaxInt32),
		input.CheckRange("min_rank", view.MinRank, 0, math.MaxInt32),
		input.CheckRange("max_rank", view.MaxRank, 0, math.MaxInt32),
		input.CheckRange("the number of segments", len(view.Segments), 0, MaxSegments),
		input.CheckRange("the number of players", len(view.Players), 0, MaxLimit),
	)
}

// NoNeighbours is the around of Player that asks for no rows but the player's own.
const NoNeighbours = -1

// Player reads where a player stands in a table, with so many rows on each side.
func (e *Engine) Player(ctx context.Context, name string, table Table, player string, around int) (*Standing, error) {
	return WithBoard(ctx, e.host, name, func(b *Board) (*Standing, error) {
		standing, err := e.host.standings.Player(ctx, b, table, player, min(around, MaxAround))
		if err == nil {
			err = e.host.addFields(ctx, b, table, standing)
		}
		return standing, err
	})
}

// Periods lists a window's current period and the earlier ones that have players, newest first, from the one before after.
func (e *Engine) Periods(ctx context.Context, name, window, after string, limit int) (*PeriodList, error) {
	return WithBoard(ctx, e.host, name, func(b *Board) (*PeriodList, error) {
		return e.host.standings.Periods(ctx, b, window, after, pageLimit(limit))
	})
}

// Segments lists the segments that have players in a window and period, by name, from the one after table.Segment.
func (e *Engine) Segments(ctx context.Context, name string, table Table, limit int) (*SegmentList, error) {
	return WithBoard(ctx, e.host, name, func(b *Board) (*SegmentList, error) {
		return e.host.standings.Segments(ctx, b, table, pageLimit(limit))
	})
}

// Distribution returns a histogram of a table's scores, with 2 to 100 buckets.
func (e *Engine) Distribution(ctx context.Context, name string, table Table, buckets int) (*Distribution, error) {
	if err := input.CheckRange("buckets", buckets, MinBuckets, MaxBuckets); err != nil {
		return nil, err
	}
	return WithBoard(ctx, e.host, name, func(b *Board) (*Distribution, error) {
		return e.host.standings.Distribution(ctx, b, table, buckets)
	})
}

// DrawOptions say how to draw rows.
type DrawOptions struct {
	Count   int
	Repeats bool   // a row may be drawn more than once
	Seed    string // the same seed draws the same rows from the same standings; with none, the draw is unpredictable
}

// Draw picks rows of a view at random. Every row is as likely as any other.
func (e *Engine) Draw(ctx context.Context, name string, view View, options DrawOptions) (*Draw, error) {
	if err := cmp.Or(checkView(&view), input.CheckRange("count", options.Count, 1, MaxLimit)); err != nil {
		return nil, err
	}
	seed := sha256.Sum256([]byte(cmp.Or(options.Seed, crypto.Text())))
	return WithBoard(ctx, e.host, name, func(b *Board) (*Draw, error) {
		lottery := standings.Lottery{Count: options.Count, Repeats: options.Repeats, Random: rand.New(rand.NewChaCha8(seed))}
		return e.host.standings.Draw(ctx, b, &view, lottery)
	})
}

// History returns a player's recent scores and corrections as JSON objects, newest first.
func (e *Engine) History(ctx context.Context, name, player string) ([]jsontext.Value, error) {
	page, err := e.HistoryPage(ctx, name, player, ScoreFilter{})
	if err != nil {
		return nil, err
	}
	return page.History, nil
}
