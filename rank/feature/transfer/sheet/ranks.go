package sheet

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rankcast/rankcast/rank"
)

// A rankOrder finds out from a file's own ranks whether high or low scores win. It compares each row with the one
// before, and goes by the majority, because ranks may start again in each class or race.
type rankOrder struct {
	column    int // -1 if there is none
	previous  rankedLine
	high, low votes

	// winner is the row ranked first, until the ranks start again. above and below count the later rows whose scores are higher and lower.
	winner       rankedLine
	above, below votes

	// Of the rows that are ranked behind the previous row, these count those with a higher, a lower and an equal score.
	rises, falls, ties votes
}

type rankedLine struct {
	line, rank, rounds int
	score              float64
}

// votes counts the pairs of rows that agree with an order, and has the lines of the first.
type votes struct{ count, better, worse int }

func (v *votes) add(better, worse rankedLine) {
	if v.count++; v.count == 1 {
		v.better, v.worse = better.line, worse.line
	}
}

// add takes a row's results, and their values. Several are summed, and compared only with those of a row that has as many.
func (o *rankOrder) add(in record, results []result, values []float64) {
	if o.column < 0 {
		return
	}
	a := rankedLine{line: in.line}
	for i, v := range results {
		if v.number != "" {
			a.score, a.rounds = a.score+values[i], a.rounds+1
		}
	}
	digits := strings.TrimLeft(in.cell(o.column), "T=#' ") // as in T3, =3 and 3rd
	if a.rank = atoi(digits[:len(digits)-len(strings.TrimLeft(digits, "0123456789"))]); a.rank == 0 || a.rounds == 0 {
		return
	}
	if len(results) == 1 { // a sum shows only the order, since the best round may count, or the worst be dropped
		o.compareWithWinner(a)
		o.compareWithPrevious(a)
	}
	b := o.previous
	if o.previous = a; a.rounds != b.rounds || a.rank == b.rank || a.score == b.score {
		return
	}
	if a.rank > b.rank {
		a, b = b, a
	}
	if a.score > b.score {
		o.high.add(a, b)
	} else {
		o.low.add(a, b)
	}
}

func (o *rankOrder) compareWithPrevious(a rankedLine) {
	switch b := o.previous; {
	case b.rank == 0 || a.rank <= b.rank:
	case a.score > b.score:
		o.rises.add(b, a)
	case a.score < b.score:
		o.falls.add(b, a)
	default:
		o.ties.add(b, a)
	}
}

func (o *rankOrder) compareWithWinner(a rankedLine) {
	switch {
	case a.rank == 1:
		o.winner = a
	case a.rank < o.previous.rank || o.winner.rank == 0:
		o.winner = rankedLine{}
	case a.score > o.winner.score:
		o.above.add(o.winner, a)
	case a.score < o.winner.score:
		o.below.add(o.winner, a)
	}
}

// order returns the order that the ranks follow, or "" if they follow none clearly.
func (o *rankOrder) order() rank.Order {
	switch {
	case o.high.count > 2*o.low.count:
		return rank.OrderDesc
	case o.low.count > 2*o.high.count:
		return rank.OrderAsc
	}
	return ""
}

// checkRanks refuses a file whose winner would not win on the board.
func (r *Reader) checkRanks() error {
	order, s := r.ranks.order(), r.target.Settings
	var refusal *Refusal
	if order != "" && s != nil && order != s.Order {
		v, wins := r.ranks.high, "higher"
		if order == rank.OrderAsc {
			v, wins = r.ranks.low, "lower"
		}
		refusal = lineError(v.better, "the file's ranks run against the board's order: this row is ahead of line %d with a %s score, but order is %s. "+
			"Use a board whose order is %s, or give ignore=rank to import it as it is", v.worse, wins, s.Order, order)
	} else if v := r.beatsWinner(); v.count > 0 {
		refusal = lineError(v.worse, "this row would come ahead of line %d, which the file ranks first. If the column mixes times with gaps, or minutes with hours, "+
			"write it in one way; or else give ignore=rank to import it as it is", v.better)
	} else {
		return nil
	}
	return refusal.Offering(Choice{"ignore", r.reference(r.ranks.column), "Rank by the board's order, not the file's"})
}

// beatsWinner returns the rows that the board would put ahead of one that the file ranks first.
func (r *Reader) beatsWinner() votes {
	if r.ranks.above.count+r.ranks.below.count == 0 {
		return votes{}
	}
	if r.boardOrder() == rank.OrderAsc {
		return r.ranks.below
	}
	return r.ranks.above
}

// boardOrder returns the order of the board, or of the one that would be made for the file.
func (r *Reader) boardOrder() rank.Order {
	if s := r.target.Settings; s != nil {
		return s.Order
	}
	return r.Suggest().Order
}

// RankWarning names two rows that the board would not rank as the file does, or returns "". Call it after the last row.
func (r *Reader) RankWarning() string {
	against, ties := r.ranks.rises, r.ranks.ties
	if r.boardOrder() == rank.OrderAsc {
		against = r.ranks.falls
	}
	if s := r.target.Settings; r.Has(Tiebreak) || s != nil && s.Ties == rank.TiesFirst {
		ties = votes{}
	}
	v := cmp.Or(against, ties)
	if v.count == 0 || r.isExport {
		return ""
	}
	advice := "their scores are equal, so they share a rank unless a column is made a tie-break"
	if against.count > 0 {
		advice = "its score is worse, so check that the right column is the score"
	}
	return fmt.Sprintf("the file ranks line %d ahead of line %d, but %s", v.better, v.worse, advice)
}
