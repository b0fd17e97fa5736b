package results

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/wait"
)

const (
	defaultLimit = 100

	// MakeFinal waits this long for the results, and looks this often.
	recordingWait, recordingPoll = 2 * time.Second, 20 * time.Millisecond
)

// A Query names a page of a period's results. Whatever is empty is the default: the first window, now, the players, 100 rows.
type Query struct {
	Window, Period string
	Of             string // the name of a Table
	After          string // a Page's Next
	Limit          int
}

// A Page is some of a period's results, best first. Those of groups come tier by tier from the highest, and group by group.
type Page struct {
	Window  string   `json:"window"`
	Period  string   `json:"period,omitzero"`
	Total   int      `json:"total"`
	Results []Result `json:"results"`
	Next    string   `json:"next,omitzero"`

	// Settling is set only by MakeFinal, on a page that is empty because the results are still being recorded.
	Settling bool `json:"settling,omitzero"`
}

func checkLimit(limit *int) error {
	*limit = cmp.Or(*limit, defaultLimit)
	return rank.CheckRange("limit", *limit, 1, rank.MaxLimit)
}

// Page reads a period's results. It returns CodeNoResults until all of them are recorded.
func (f *Feature) Page(ctx context.Context, board string, q Query) (*Page, error) {
	from, err := parsePosition(q.After)
	if err = cmp.Or(err, checkLimit(&q.Limit)); err != nil {
		return nil, err
	}
	if q.Of != "" && q.Of != playersSet && !slices.ContainsFunc(f.tables, func(t Table) bool { return t.Name == q.Of }) {
		return nil, rank.CodeInvalid.New("there are no results of %.64q", q.Of)
	}
	return rank.WithBoard(ctx, f.host, board, func(b *rank.Board) (*Page, error) {
		r, err := f.open(ctx, b, q.Window, q.Period)
		if err != nil {
			return nil, err
		}
		of := cmp.Or(q.Of, playersSet)
		page, l := &Page{Window: r.slot.Name, Period: r.slot.Label()}, r.Lists[of]
		if r.Lists == nil {
			return page, nil
		}
		if l == nil {
			return nil, CodeNoResults.New("%s has no results of %s", describe(r.slot), of)
		}
		var next *position
		if page.Results, next, err = r.page(ctx, l, from, q.Limit); err == nil && of == playersSet {
			err = f.addProfiles(ctx, b, page.Results)
		}
		if page.Total = l.Total; next != nil {
			page.Next = fmt.Sprintf(positionFormat, next.Run, next.Block, next.Row)
		}
		return page, err
	})
}

const positionFormat = "%d-%d-%d"

func parsePosition(after string) (at position, _ error) {
	if after == "" {
		return at, nil
	}
	var run, block, row uint32
	if _, err := fmt.Sscanf(after, positionFormat, &run, &block, &row); err != nil || fmt.Sprintf(positionFormat, run, block, row) != after {
		return at, errBadCursor
	}
	return position{int(run), int(block), int(row)}, nil
}

var errBadCursor = rank.CodeInvalid.New("after must be the next of an earlier reply")

// open finds a period's recorded results. Its Lists are nil if the period had no rows.
func (f *Feature) open(ctx context.Context, b *rank.Board, window, period string) (*recording, error) {
	now := f.host.Now()
	slot, err := rank.Table{Window: window, Period: period}.Find(b, now)
	if err == nil && !slot.CanBeFinal() {
		err = rank.CodeInvalid.New("window %q has no results: only an all-time window and one with every can be final", slot.Name)
	}
	if err != nil {
		return nil, err
	}
	r := &recording{Feature: f, slot: slot}
	for hurried := false; ; hurried = true {
		answers, err := f.host.Shard(b, 0).Read(ctx, get(headers(slot), headerID), get(progress(slot.Window), markID))
		switch past, _ := historyOf(slot.Window); {
		case err != nil:
			return nil, err
		case answers[0].Value != "":
			return r, json.Unmarshal([]byte(answers[0].Value), &r.header)
		case slot.Period < past.Gone:
			return nil, CodeNoResults.New("%s has no results, as the board was reset or replaced after it became final", describe(slot))
		case slot.Period < parseMark(answers[1].Value):
			return r, nil
		case !slot.HasSeal() || slot.Period >= slot.SealAt(now).Before:
			return nil, CodeNoResults.New("%s is not final, so it has no results yet", describe(slot))
		case hurried || !f.host.Hurry(b, recordTask, slot.ID)():
			return nil, CodeNoResults.New("the results of %s are being recorded; ask again", describe(slot))
		}
	}
}

// MakeFinal makes a period that has ended final, or ends an all-time window of a board that has closed. It returns
// the first page of the results, or one that says Settling if they take more than a moment to record.
func (f *Feature) MakeFinal(ctx context.Context, board, window, period string) (*Page, error) {
	slot, err := f.host.MakeFinal(ctx, board, window, period)
	if err != nil {
		return nil, err
	}
	for began := time.Now(); time.Since(began) < recordingWait; wait.For(ctx, recordingPoll) {
		page, err := f.Page(ctx, board, Query{Window: slot.Name, Period: slot.Label()})
		if past, _ := historyOf(slot.Window); !rank.HasCode(err, CodeNoResults) || slot.Period < past.Gone {
			return page, err
		}
	}
	return &Page{Window: slot.Name, Period: slot.Label(), Settling: true}, nil
}
