package sheet

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/points"
)

// A Suggestion has the settings that a new board needs for a file. It encodes as the body of a PUT.
type Suggestion struct {
	History  rank.History   `json:"history"`
	Order    rank.Order     `json:"order"`
	Decimals int            `json:"decimals"`
	Round    bool           `json:"round,omitzero"`
	Format   *rank.Format   `json:"format,omitzero"`
	Tiebreak rank.Tiebreaks `json:"tiebreak,omitzero"`

	MinScores int `json:"min_scores,omitzero"`
}

// Suggest returns the settings for the rows that have been read. The file's Target must have no settings.
func (r *Reader) Suggest() *Suggestion {
	s := &Suggestion{History: rank.HistoryAll}
	var lowWins bool
	for _, column := range r.scores {
		s.Decimals, lowWins = max(s.Decimals, s.keep(r.columns[column].decimalsNeeded())), lowWins || r.lowWins(column)
		s.Format = cmp.Or(s.Format, r.formatOf(column))
	}
	all := &r.totals.all
	for i := range r.scores {
		for s.Decimals > 0 && max(all.high[i], -all.low[i])*math.Pow10(s.Decimals) > points.Max {
			s.Decimals, s.Round = s.Decimals-1, true // so that the largest score fits
		}
	}
	s.Order = cmp.Or(r.ranks.order(), orderOf(lowWins))
	rounds := len(slices.DeleteFunc(slices.Clone(all.counts), func(scores int) bool { return scores == 0 }))
	if s.Order == rank.OrderAsc && rounds > 1 {
		s.MinScores = rounds // or else a player who missed a round would lead
	}
	for i, column := range r.columnsOf(Tiebreak) {
		t := rank.Tiebreak{Name: r.tiebreakName(column), Order: orderOf(r.lowWins(column)), Decimals: points.Scale(s.keep(r.columns[column].decimals))}
		if t.Name == "" || slices.ContainsFunc(s.Tiebreak, func(other rank.Tiebreak) bool { return other.Name == t.Name }) {
			t.Name = "Tie-break " + strconv.Itoa(i+1)
		}
		s.Tiebreak = append(s.Tiebreak, t)
	}
	return s
}

// decimalsNeeded is the most decimals that a value is written with. Money with one gets two, because a workbook stores $1.50 as 1.5.
func (c *columnState) decimalsNeeded() int {
	if c.decimals == 1 && currencies.MatchString(c.unit.prefix+c.unit.suffix) {
		return 2
	}
	return c.decimals
}

var currencies = wholly(currency)

// keep returns how many of a column's decimals a board can keep, and sets Round if that is not all.
func (s *Suggestion) keep(decimals int) int {
	s.Round = s.Round || decimals > points.MaxDecimals
	return min(decimals, points.MaxDecimals)
}

func orderOf(lowWins bool) rank.Order {
	if lowWins {
		return rank.OrderAsc
	}
	return rank.OrderDesc
}

func (r *Reader) lowWins(column int) bool {
	format := r.formatOf(column)
	return format != nil && format.Kind != rank.FormatNumber || headingOf(r.header.cell(column)).in(strokeHeadings)
}

func (r *Reader) formatOf(column int) *rank.Format {
	c, h := &r.columns[column], headingOf(r.header.cell(column))
	switch unit := unitOf(c.unit); {
	case c.timeLine != 0 || h.in(timeHeadings) && unit == "" || slices.Contains([]string{"s", "sec", "second"}, unit):
		return &rank.Format{Kind: rank.FormatTime}
	case c.hasPar || h.in(parHeadings):
		return &rank.Format{Kind: rank.FormatPar}
	case c.unit.prefix != "":
		if last, _ := utf8.DecodeLastRuneInString(c.unit.prefix); !unicode.Is(unicode.Sc, last) {
			return &rank.Format{Kind: rank.FormatNumber, Prefix: c.unit.prefix + " "}
		}
		return &rank.Format{Kind: rank.FormatNumber, Prefix: c.unit.prefix}
	case c.unit.suffix == "%":
		return &rank.Format{Kind: rank.FormatNumber, Suffix: "%"}
	case c.unit.suffix != "" && !isRatio(c.unit): // a total soon passes what one score is out of
		return &rank.Format{Kind: rank.FormatNumber, Suffix: " " + c.unit.suffix}
	}
	return nil
}

// tiebreakName returns a column's heading without the word that an export puts before it, or "" if it cannot be a name.
func (r *Reader) tiebreakName(column int) string {
	name := strings.TrimPrefix(squeeze(r.header.cell(column)), tiebreakPrefix)
	if rank.CheckText("name", name, 64) != nil {
		return ""
	}
	return name
}
