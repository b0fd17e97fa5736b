package main

import (
	"context"
	"fmt"
)

// teamCosts puts every player in one team, so that any cost that grows with a team's size shows.
func teamCosts(title, setting string) func(context.Context, *runner) (*table, error) {
	return func(ctx context.Context, r *runner) (*table, error) {
		return r.compareShapes(ctx, fmt.Sprintf("A team of %s players", count(r.Players)), shape{
			name: "team", title: title, spec: boardSpec{settings: `"teams":` + setting, extra: `,"team":"red"`},
			pairs: []pair{{"A score and its rank", addScore, addScore, 0.5}},
		})
	}
}
