package web

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/rankcast/rankcast/rank"
)

// A query is a request's parameters. Reading an invalid one returns a default, and stores the first such error in err.
type query struct {
	parameters []parameter // not url.Values, whose map is a fifth of the cost of handling a cached read
	err        error
}

type parameter struct{ name, value string }

const (
	shortURL      = 256
	maxParameters = 10_000

	// maxValue bounds each parameter of a path or a query. The longest valid ones are
	// a cursor, of about 220 bytes, a column's name to ignore, and a draw's seed.
	maxValue = 1 << 10

	// maxToken holds a token for 100 boards, with room for a backend's own claims.
	maxToken = 16 << 10
)

func checkLength(name, value string) error {
	limit := maxValue
	if name == "token" {
		limit = maxToken
	}
	if len(value) > limit {
		return rank.CodeInvalid.New("%s is %d bytes long; no value of it may be over %d", name, len(value), limit)
	}
	return nil
}

func parseQuery(request *http.Request, known []string) (q query, err error) {
	raw, long := request.URL.RawQuery, hasLongURL(request)
	if strings.Contains(raw, ";") {
		return q, malformed("it has a semicolon")
	}
	for field := range strings.FieldsFuncSeq(raw, func(r rune) bool { return r == '&' }) {
		name, value, _ := strings.Cut(field, "=")
		name, badName := url.QueryUnescape(name)
		value, badValue := url.QueryUnescape(value)
		switch {
		case badName != nil || badValue != nil:
			return q, malformed(cmp.Or(badName, badValue).Error())
		case !slices.Contains(known, name):
			return q, rank.CodeInvalid.New("unknown parameter %.64q; this route takes %s", name, cmp.Or(strings.Join(known, ", "), "none"))
		case value == "": // usually an unset shell variable; ignoring it could make a DELETE remove too much
			return q, rank.CodeInvalid.New("%s is empty; give it a value or leave it out", name)
		case len(q.parameters) == maxParameters:
			return q, rank.CodeInvalid.New("the query string has more than %d parameters", maxParameters)
		}
		if err := checkLength(name, value); err != nil {
			return q, err
		}
		if long { // a cached view or a viewer would keep the whole URL
			value = strings.Clone(value)
		}
		q.parameters = append(q.parameters, parameter{name, value})
	}
	return q, nil
}

func hasLongURL(request *http.Request) bool { return len(request.RequestURI) > shortURL }

func malformed(cause string) error {
	return rank.CodeInvalid.New("the query string is malformed (%.100s); percent-encode its values", cause)
}

func (q *query) note(err error) { q.err = cmp.Or(q.err, err) }

func (q *query) text(name string) (value string) {
	for _, p := range q.parameters {
		if p.name != name {
			continue
		}
		if value != "" {
			q.note(rank.CodeInvalid.New("%s is given more than once", name))
			break
		}
		value = p.value
	}
	return value
}

func (q *query) whole(name string, otherwise, low, high int) int {
	text := q.text(name)
	if text == "" {
		return otherwise
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < low || n > high {
		q.note(rank.CodeInvalid.New("%s must be a whole number from %d to %d, not %.64q", name, low, high, text))
		return otherwise
	}
	return n
}

// limit reads the length of a list.
func (q *query) limit() int { return q.whole("limit", 100, 1, rank.MaxLimit) }

func (q *query) flag(name string, otherwise bool) bool {
	text := q.text(name)
	if text == "" {
		return otherwise
	}
	on, err := strconv.ParseBool(text)
	if err != nil {
		q.note(rank.CodeInvalid.New("%s must be true or false, not %.64q", name, text))
	}
	return on
}

func (q *query) table() rank.Table {
	return rank.Table{Window: q.text("window"), Period: q.text("period"), Segment: q.text("segment")}
}

// maxOffset is larger than any table, and small enough that adding to it cannot overflow.
const maxOffset = 1<<31 - 1

func (q *query) view(maxLimit int) *rank.View {
	v := &rank.View{
		Table:    q.withTeams(rank.Table{Window: q.text("window"), Period: q.text("period")}),
		Offset:   q.whole("offset", 0, 0, maxOffset),
		After:    q.text("after"),
		MinRank:  q.whole("min_rank", 0, 1, maxOffset),
		MaxRank:  q.whole("max_rank", 0, 1, maxOffset),
		MinScore: rank.Number(q.text("min_score")),
		MaxScore: rank.Number(q.text("max_score")),
		Players:  q.ids("player", maxLimit),
		Among:    q.flag("among", false),
		Unranked: q.flag("unranked", false),
	}
	v.Limit = q.whole("limit", cmp.Or(len(v.Players), rank.DefaultLimit), 1, maxLimit)
	if segments := q.ids("segment", rank.MaxSegments); len(segments) == 1 {
		v.Segment = segments[0]
	} else {
		v.Segments = segments
	}
	return v
}

// ids reads a parameter that may be repeated, as a sorted set.
func (q *query) ids(name string, limit int) (ids []string) {
	for _, p := range q.parameters {
		if p.name == name {
			ids = append(ids, p.value)
		}
	}
	if ids == nil {
		return nil
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	q.note(rank.CheckRange("the number of "+name+" parameters", len(ids), 1, limit))
	for _, id := range ids {
		q.note(rank.CheckID(name, id))
	}
	return ids
}
