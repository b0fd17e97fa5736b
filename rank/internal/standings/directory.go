package standings

import (
	"context"
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/store"
)

// A Period is a period of a window, and how many players it has.
type Period struct {
	Period   string    `json:"period"`
	StartsAt time.Time `json:"starts_at"`
	EndsAt   time.Time `json:"ends_at"`
	Total    int       `json:"total"`
	Final    bool      `json:"final,omitzero"`
}

// Periods is a part of the list of a window's periods, newest first.
type Periods struct {
	Periods  []Period `json:"periods"`
	Next     string   `json:"next,omitzero"`
	Settling bool     `json:"settling,omitzero"`
}

// Periods lists the current period and the earlier ones that have players,
// going back from the one labelled after.
func (r *Reader) Periods(ctx context.Context, b *board.Board, window, after string, limit int) (*Periods, error) {
	return read(ctx, r, b, Table{Window: window, Period: after}, limit, func(t *reading) (*Periods, error) {
		if !t.Slot.HasPeriods() {
			return nil, fault.Invalid.New("window %q has no periods; name one that has every", t.Slot.Name)
		}
		names, err := t.list(store.Query{Table: store.Table{Name: t.Slot.WholePrefix()}, ID: t.table, Limit: limit + 1, Reverse: true}, t.Slot.UnrankedPrefix())
		if err != nil {
			return nil, err
		}
		if after == "" {
			names = slices.Insert(names, 0, t.table)
		}
		names = slices.DeleteFunc(names, func(name string) bool { return t.Slot.SlotOf(name).Period < t.Slot.Oldest(t.now) })
		sizes, err := t.sizesOf(names[:min(limit, len(names))], t.Slot.SlotOf)

		t.awaitSeals()
		list := &Periods{Settling: t.settling()}
		for i, total := range sizes {
			slot := t.Slot.SlotOf(names[i])
			s, _ := summarise(slot, t.now)
			if list.Periods = append(list.Periods, Period{s.Period, s.StartsAt, s.EndsAt, total, t.isFinal(slot)}); len(names) > limit {
				list.Next = s.Period
			}
		}
		return list, err
	})
}

// A Segment is a segment, and how many players it has in a window and period.
type Segment struct {
	Segment string `json:"segment"`
	Total   int    `json:"total"`
}

// Segments is a part of the list of a table's segments, by name.
type Segments struct {
	Segments []Segment `json:"segments"`
	Next     string    `json:"next,omitzero"`
	Settling bool      `json:"settling,omitzero"`
}

// Segments lists the segments that have players in a window and period, starting after table.Segment.
func (r *Reader) Segments(ctx context.Context, b *board.Board, table Table, limit int) (*Segments, error) {
	return read(ctx, r, b, table, limit, func(t *reading) (*Segments, error) {
		prefix := t.Slot.SegmentPrefix()
		names, err := t.list(store.Query{Table: store.Table{Name: prefix}, ID: prefix + table.Segment, Limit: limit + 1}, t.Slot.UnrankedSegmentPrefix())
		if err != nil {
			return nil, err
		}
		sizes, err := t.sizesOf(names[:min(limit, len(names))], t.Slot.SlotOf)

		list := &Segments{Settling: t.settling()}
		for i, total := range sizes {
			segment := names[i][len(prefix):]
			if list.Segments = append(list.Segments, Segment{segment, total}); len(names) > limit {
				list.Next = segment
			}
		}
		return list, err
	})
}

// list sends a List query for tables of rows to every shard, and merges their names. It includes the
// slots that have only unranked players, whose tables have another prefix.
func (t *reading) list(query store.Query, unrankedPrefix string) (names []string, err error) {
	query.Op = store.List
	prefix, unranked := query.Table.Name, query
	unranked.Table.Name, unranked.ID = unrankedPrefix, unrankedPrefix+query.ID[len(prefix):]
	answers, err := t.askAll(query, unranked)
	if err != nil {
		return nil, err
	}
	for _, found := range answers {
		for _, table := range slices.Concat(found[0].Rows, found[1].Rows) {
			names = append(names, prefix+table.ID[len(prefix):]) // the two prefixes have one length
		}
	}
	if slices.Sort(names); query.Reverse {
		slices.Reverse(names)
	}
	return slices.Compact(names), nil
}

// sizesOf returns the size over all shards of each table. The function slotOf says which table a name means.
func (t *reading) sizesOf(names []string, slotOf func(string) board.Slot) ([]int, error) {
	queries := make([]store.Query, len(names))
	for i, name := range names {
		queries[i] = store.Query{Op: store.Size, Table: slotOf(name).Rows(false)}
	}
	answers, err := t.askAll(queries...)
	sizes := make([]int, len(queries))
	for _, found := range answers {
		for i := range found {
			sizes[i] += found[i].Count
		}
	}
	return sizes, err
}
