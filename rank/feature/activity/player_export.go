package activity

import (
	"context"
	"time"

	"github.com/rankcast/rankcast/rank"
)

// An activeSpan is a run of a window's periods in each of which a player had a row. It outlasts those rows.
type activeSpan struct {
	Window string    `json:"window"`
	From   time.Time `json:"from"`
	To     time.Time `json:"to"`
}

func (f *Feature) exportPlayer(ctx context.Context, b *rank.Board, player string) (any, error) {
	var spans []activeSpan
	for _, w := range indexable(b) {
		record, err := f.host.Standings().Cell(ctx, b, index{Window: w}.timelines(), player)
		if err != nil {
			return nil, err
		}
		for t := parseTimeline(record); len(t) > 0; t = t[2:] {
			spans = append(spans, activeSpan{w.Name, time.Unix(t[0], 0).UTC(), time.Unix(t[1], 0).UTC()})
		}
	}
	return spans, nil
}
