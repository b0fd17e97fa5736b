package leagues

import (
	"context"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/feed"
	"github.com/rankcast/rankcast/rank/feature/results"
)

// grouping implements results.Grouping.
type grouping struct{}

func (grouping) Tiers(s *rank.Settings, window string) []string {
	l := specOf(s)
	if l == nil || l.windowIn(s) != window {
		return nil
	}
	return l.Tiers
}

func (grouping) SetName(w *rank.Window) string { return setName(w.Board) }

func (grouping) Results(set results.Set, tiers []string, id results.BlockID, block results.Block) []results.Result {
	g := group{block, set, id}
	name, all := g.name(), make([]results.Result, len(g.members()))
	for i, seat := range g.members() {
		place, zone := g.standingAt(i)
		all[i] = results.Result{Rank: place, Player: seat.Player(), Tier: tierName(tiers, id.Section), Group: name, Outcome: string(zone)}
		all[i].Score, all[i].Tiebreak = set.ScoreOf(seat.Value, time.Time{})
	}
	return all
}

// Expire gives the tier that they earned to each member who has not played since, as the group will not be there to say.
func (grouping) Expire(tx *rank.Tx, set results.Set, id results.BlockID, block results.Block) {
	g, seat := group{block, set, id}, lastSeat{leagueOf(set.Board).epoch, set.Period, id}.record()
	for _, member := range g.members() {
		if member.ID == "" {
			continue
		}
		if tier := g.nextTier(member.ID); tier != id.Section && tx.Get(lastSeats, member.ID) == seat {
			tx.Put(lastSeats, member.ID, lastSeat{group: results.BlockID{Section: tier}}.record())
		}
	}
}

// places reads a group for the feed.
func (f *Feature) places(ctx context.Context, b *rank.Board, _ int, name string, _ int) (places feed.Places, _ error) {
	l := leagueOf(b)
	set, id, isName := l.parseName(name)
	if !isName || set.Period < l.window.Current(f.host.Now()).Period {
		return places, nil
	}
	answers, err := f.host.Shard(b, set.Shard).Read(ctx, blockQuery(set, id.String()))
	if err != nil {
		return places, err
	}
	g := group{results.ParseBlock(answers[0].Value), set, id}
	for i, member := range g.members() {
		place, _ := g.standingAt(i)
		places.Rows = append(places.Rows, feed.Place{Player: member.ID, Rank: place})
	}
	places.Until = time.Unix(set.Next().Period, 0)
	return places, nil
}
