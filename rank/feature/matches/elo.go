package matches

import (
	"cmp"
	"math"

	"github.com/rankcast/rankcast/rank"
)

const (
	maxK = 10_000

	// A player who leads by oddsScale points is expected to score ten times as much as the other.
	oddsScale = 400

	// maxLogOdds keeps the odds finite. A greater lead moves no rating by a further unit.
	maxLogOdds = 15
)

// An elo is a board's rating system. Its numbers are in the board's smallest unit.
type elo struct{ start, k, point int64 }

// ratingOf returns a player's rating, even if they are hidden or unranked.
func (e *elo) ratingOf(p *rank.PlayerTx) int64 {
	if rating, has := p.Units(p.Board.Windows[0].Current(p.Now)); has {
		return p.Board.Newest().Decimals.Nearest(p.Board.Decimals.Format(rating))
	}
	return e.start
}

// changes returns what each player gains. Each pair's game is rounded before it is counted, so the changes sum to zero.
func (e *elo) changes(ratings []int64, places []int) []int64 {
	changes := make([]int64, len(ratings))
	for i := range ratings {
		for j := range i {
			high, low := i, j
			if ratings[i] < ratings[j] {
				high, low = j, i
			}
			outcome := float64(1+cmp.Compare(places[low], places[high])) / 2
			gain := e.gain(ratings[high]-ratings[low], outcome, len(ratings)-1)
			changes[high] += gain
			changes[low] -= gain
		}
	}
	return changes
}

// gain returns k ÷ opponents × (outcome − expected) for the player who leads, where expected is
// odds ÷ (odds + 1). It divides only once, so that a result of exactly half a unit rounds away from zero.
func (e *elo) gain(lead int64, outcome float64, opponents int) int64 {
	odds := math.Pow(10, min(float64(lead)/float64(oddsScale*e.point), maxLogOdds))
	return int64(math.Round(float64(e.k) * (outcome*(odds+1) - odds) / ((odds + 1) * float64(opponents))))
}
