package sheet

import (
	"strings"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/board"
)

// A rankOrder finds out from a file's own ranks whether high or low scores win. It compares each row with the one
// before, and goes by the majority, because ranks may start again in each class or race.
type rankOrder struct {
	column    int // -1 if there is none
	previous  rankedLine
	high, low votes
}

type rankedLine struct {
	line, rank int
	score      float64
}

// votes counts the pairs of rows that agree with an order, and has the lines of the first.
type votes struct{ count, better, worse int }

func (o *rankOrder) add(in record, score float64, scored bool) {
	if o.column < 0 || !scored {
		return
	}
	digits := strings.TrimLeft(in.cell(o.column), "T=#' ") // as in T3, =3 and 3rd
	a := rankedLine{in.line, atoi(digits[:len(digits)-len(strings.TrimLeft(digits, "0123456789"))]), score}
	if a.rank == 0 {
		return
	}
	b := o.previous
	if o.previous = a; b.rank == 0 || a.rank == b.rank || a.score == b.score {
		return
	}
	if a.rank > b.rank {
		a, b = b, a
	}
	v := &o.low
	if a.score > b.score {
		v = &o.high
	}
	if v.count++; v.count == 1 {
		v.better, v.worse = a.line, b.line
	}
}

// order returns the order that the ranks follow, or "" if they follow none clearly.
func (o *rankOrder) order() board.Order {
	switch {
	case o.high.count > 2*o.low.count:
		return rank.OrderDesc
	case o.low.count > 2*o.high.count:
		return rank.OrderAsc
	}
	return ""
}

// checkRanks refuses a file whose winner would come last on the board.
func (r *Reader) checkRanks() error {
	order, s := r.ranks.order(), r.target.Settings
	if order == "" || s == nil || order == s.Order {
		return nil
	}
	v, wins := r.ranks.high, "higher"
	if order == rank.OrderAsc {
		v, wins = r.ranks.low, "lower"
	}
	reference := r.reference(r.ranks.column)
	return lineError(v.better, "the file's ranks run against the board's order: this row is ahead of line %d with a %s score, but order is %s. "+
		"Use a board whose order is %s, or give ignore=rank to import it as it is", v.worse, wins, s.Order, order).
		Offering(Choice{"ignore", reference, "Rank by the board's order, not the file's"})
}
