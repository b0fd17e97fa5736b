package teams

import (
	"context"
	"time"

	"github.com/rankcast/rankcast/rank"
)

type exportedMembership struct {
	Team   string    `json:"team,omitzero"`
	Since  time.Time `json:"since"`
	Former []string  `json:"former,omitempty"`
}

func (f *Feature) exportPlayer(ctx context.Context, b *rank.Board, player string) (any, error) {
	record, err := f.host.Standings().Cell(ctx, b, memberships, player)
	if err != nil || record == "" {
		return nil, err
	}
	m := parseMembership(record)
	return exportedMembership{m.team, time.UnixMilli(m.since).UTC(), m.former}, nil
}
