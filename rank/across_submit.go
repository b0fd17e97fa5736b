package rank

import (
	"cmp"
	"context"
)

// A BoardScore is a score with the name of its board.
type BoardScore struct {
	Board string `json:"board"`
	Score
}

// SubmitAcross is SubmitAll for the scores of many boards, which it writes at once. A board that is missing or refuses
// the caller fails only its own scores. It returns an error instead if the store failed for every board.
func (e *Engine) SubmitAcross(ctx context.Context, scores []BoardScore) ([]Outcome, error) {
	var names []string
	indexes := map[string][]int{}
	for i := range scores {
		name := scores[i].Board
		if indexes[name] == nil {
			names = append(names, name)
		}
		indexes[name] = append(indexes[name], i)
	}
	outcomes, failures := make([]Outcome, len(scores)), make([]error, len(names))
	eachAtOnce(len(names), boardsAtOnce, func(n int) {
		own := make([]Score, len(indexes[names[n]]))
		for j, i := range indexes[names[n]] {
			own[j] = scores[i].Score
		}
		results, err := e.SubmitAll(ctx, names[n], own)
		for j, i := range indexes[names[n]] {
			if outcomes[i].Err = err; err == nil {
				outcomes[i] = results[j]
			}
		}
		failures[n] = err
	})
	var failure error
	for _, err := range failures {
		if !HasCode(err, CodeUnavailable, CodeOverloaded, CodeInternal) {
			return outcomes, nil
		}
		if failure = cmp.Or(failure, err); HasCode(err, CodeUnavailable) { // the only one that may have stored something
			failure = err
		}
	}
	return outcomes, failure
}
