package feed

import (
	"context"
	"time"

	"github.com/rankcast/rankcast/rank"
)

const (
	// announceTask, in the lasting shard, announces the default window, and the groups whose time is up.
	announceTask = "feed-announce"

	// maxRows bounds the announced rows of a table, in which any number of players may tie.
	maxRows = 500
)

// announce is the handler of announceTask.
func (f *Feature) announce(ctx context.Context, task rank.Task) (time.Time, error) {
	b, err := f.host.LoadBoard(ctx, task.Board.Name) // the lasting shard does not check settings
	if err != nil || b.ID != task.Board.ID || !Announces(b) {
		return time.Time{}, err
	}
	next, err := f.announceTable(ctx, b, table{}, func() (Places, error) { return f.windowPlaces(ctx, b) })
	if err != nil {
		return time.Time{}, err
	}
	nextGroup, err := f.announceDueGroups(ctx, b)
	return rank.Earliest(next, nextGroup), err
}

// windowPlaces reads the first places of the default window.
func (f *Feature) windowPlaces(ctx context.Context, b *rank.Board) (places Places, _ error) {
	if f.hasGroups(b) {
		return places, nil
	}
	announced := *announceSetting.Of(b)
	var page *rank.Page
	for _, limit := range []int{2 * announced, maxRows} { // only a large tie needs the second
		var err error
		if page, err = f.host.Standings().Page(ctx, b, &rank.View{Limit: limit, MaxRank: announced}); err != nil {
			return places, err
		}
		if page.Next == "" {
			break
		}
	}
	w := b.Windows[0]
	if page.Settling && (w.Kind == rank.Carried || w.Kind == rank.Summed) { // half of a rollover is no one's rank
		return Places{Until: nextSecond(f.host.Now()), unsettled: true}, nil
	}
	for _, e := range page.Entries {
		places.Rows = append(places.Rows, Place{e.Player, e.Rank})
	}
	// In the other kinds of window, time changes ranks only by changing rows.
	if w.HasPeriods() && len(places.Rows) > 0 {
		places.Until = page.EndsAt
	}
	return places, nil
}
