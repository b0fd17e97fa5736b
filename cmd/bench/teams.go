package main

import (
	"context"
	"fmt"
)

// teamCosts puts every player in one team, so that any cost that grows with a team's size shows.
func teamCosts(ctx context.Context, r *runner) (*table, error) {
	pairs := []pair{{"A score and its rank", addScore, addScore, 0.5}}
	spec := func(setting string) boardSpec {
		return boardSpec{settings: `"teams":` + setting, extra: `,"team":"red"`}
	}
	return r.compareShapes(ctx, fmt.Sprintf("A team of %s players", count(r.Players)),
		shape{name: "team-sum", title: "All members count", spec: spec(`{"operator":"sum"}`), pairs: pairs},
		shape{name: "team-best", title: "The best 5 count", spec: spec(`{"operator":"sum","best":5}`), pairs: pairs})
}
