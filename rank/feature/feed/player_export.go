package feed

import (
	"context"
	"slices"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// eventsAtOnce is how many events an export of a player reads at a time.
const eventsAtOnce = 400

// exportPlayer returns the events that mention a player, oldest first. Everyone else in them is anonymous, as after an erase.
// There is no index by player, so it reads the log until it has found them all.
func (f *Feature) exportPlayer(ctx context.Context, b *rank.Board, player string) (any, error) {
	answers, err := f.read(ctx, b, store.Query{Op: store.Get, Table: aliases, ID: player})
	if err != nil || answers[0].Value == "" {
		return nil, err
	}
	own := alias(answers[0].Value)
	persons := map[alias]person{own: {}}
	if _, err = f.loadPersons(ctx, b, persons); err != nil {
		return nil, err
	}
	var found []Event
	for _, t := range Types() {
		for rows, err := range f.host.Lasting(b).Pages(ctx, store.Query{Op: store.Range, Table: index(t), Limit: eventsAtOnce, With: events.Name}) {
			if err == nil {
				found, err = appendMentioning(found, b, rows, own, persons)
			}
			if err != nil {
				return nil, err
			}
			if len(found) >= persons[own].Refs {
				break
			}
		}
	}
	slices.SortFunc(found, func(e, other Event) int { return int(e.mark.Seq - other.mark.Seq) })
	return found, nil
}

// appendMentioning appends the events, of some rows of an index, that mention an alias.
func appendMentioning(found []Event, b *rank.Board, rows []store.Row, own alias, persons map[alias]person) ([]Event, error) {
	for _, row := range rows {
		var e entry
		if err := decode(row.Record, &e); err != nil {
			return nil, err
		}
		if !slices.Contains(e.Aliases, own) {
			continue
		}
		event, err := e.event(b, row, persons)
		if err != nil {
			return nil, err
		}
		found = append(found, event)
	}
	return found, nil
}
