package web

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/rankcast/rankcast/rank/fault"
	"github.com/rankcast/rankcast/rank/input"
	"github.com/rankcast/rankcast/rank/standings"
)

// A query is a request's parameters. Reading one that is wrong gives its zero
// value, and leaves the first such fault in err.
type query struct {
	values url.Values
	err    error
}

const shortQuery = 256

func parseQuery(raw string, known []string) (q query, err error) {
	if raw == "" {
		return q, nil
	}
	if q.values, err = url.ParseQuery(raw); err != nil {
		return q, fault.Invalid.New("the query string is malformed (%.100s); percent-encode its values", err)
	}
	for name, values := range q.values {
		if !slices.Contains(known, name) {
			return q, fault.Invalid.New("unknown parameter %.64q; this route takes %s", name, cmp.Or(strings.Join(known, ", "), "none"))
		}
		// An empty value is most often a variable that was not set, and must not widen a delete.
		if slices.Contains(values, "") {
			return q, fault.Invalid.New("%s is empty; give it a value or leave it out", name)
		}
		// A value is a part of the URL, all of which a cached view or a viewer would keep.
		if len(raw) > shortQuery {
			for i, value := range values {
				values[i] = strings.Clone(value)
			}
		}
	}
	return q, nil
}

func (q *query) note(err error) { q.err = cmp.Or(q.err, err) }

func (q *query) text(name string) string {
	if len(q.values[name]) > 1 {
		q.note(fault.Invalid.New("%s is given more than once", name))
	}
	return q.values.Get(name)
}

func (q *query) whole(name string, otherwise, low, high int) int {
	text := q.text(name)
	if text == "" {
		return otherwise
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < low || n > high {
		q.note(fault.Invalid.New("%s must be a whole number from %d to %d, not %.64q", name, low, high, text))
		return otherwise
	}
	return n
}

func (q *query) flag(name string, otherwise bool) bool {
	text := q.text(name)
	if text == "" {
		return otherwise
	}
	on, err := strconv.ParseBool(text)
	if err != nil {
		q.note(fault.Invalid.New("%s must be true or false, not %.64q", name, text))
	}
	return on
}

func (q *query) table() standings.Table {
	return standings.Table{Window: q.text("window"), Period: q.text("period"), Segment: q.text("segment")}
}

// farthest is past any row, and safe to add to.
const farthest = 1<<31 - 1

func (q *query) view(maxLimit int) *standings.View {
	v := &standings.View{
		Table:    standings.Table{Window: q.text("window"), Period: q.text("period")},
		Offset:   q.whole("offset", 0, 0, farthest),
		After:    q.text("after"),
		MinRank:  q.whole("min_rank", 0, 1, farthest),
		MaxRank:  q.whole("max_rank", 0, 1, farthest),
		MinScore: input.Number(q.text("min_score")),
		MaxScore: input.Number(q.text("max_score")),
		Players:  q.ids("player", maxLimit),
	}
	v.Limit = q.whole("limit", cmp.Or(len(v.Players), 10), 1, maxLimit)
	if segments := q.ids("segment", standings.MaxSegments); len(segments) == 1 {
		v.Segment = segments[0]
	} else {
		v.Segments = segments
	}
	return v
}

// ids reads a parameter that may be repeated, as a sorted set.
func (q *query) ids(name string, limit int) []string {
	ids := q.values[name]
	if ids == nil {
		return nil
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	q.note(input.CheckRange("the number of "+name+" parameters", len(ids), 1, limit))
	for _, id := range ids {
		q.note(input.CheckID(name, id))
	}
	return ids
}
