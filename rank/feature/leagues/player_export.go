package leagues

import (
	"context"

	"github.com/rankcast/rankcast/rank"
)

// An exportedSeat is the last group that a player was seated in. Once that has been dropped, it has only the tier that they earned there.
type exportedSeat struct {
	Tier   string `json:"tier,omitzero"`
	Period string `json:"period,omitzero"`
	Group  string `json:"group,omitzero"`
}

// exportPlayer returns a player's last seat. Their earlier groups are among their results.
func (f *Feature) exportPlayer(ctx context.Context, b *rank.Board, player string) (any, error) {
	l := leagueOf(b)
	if l == nil {
		return nil, nil
	}
	record, err := f.host.Standings().Cell(ctx, b, lastSeats, player)
	if err != nil || record == "" {
		return nil, err
	}
	last := parseLastSeat(record)
	seat := exportedSeat{Tier: tierName(l.Tiers, min(last.group.Section, len(l.Tiers)-1))}
	if last.epoch == l.epoch {
		g := group{set: l.set(last.period, b.ShardOf(player)), id: last.group}
		seat.Period, seat.Group = g.set.Label(), g.name()
	}
	return seat, nil
}
