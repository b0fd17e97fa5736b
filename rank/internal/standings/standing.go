package standings

import (
	"context"
	"maps"
	"slices"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/store"
)

// MaxAround is the most rows on each side of a player.
const MaxAround = 500

// A Standing is where one player is in a table.
type Standing struct {
	Entry
	Summary
	Percentile float64  `json:"percentile"`
	Segments   []string `json:"segments"`
	Around     []Entry  `json:"around,omitzero"`

	// Features has the fields that features add.
	Features map[string]any `json:",embed"`
}

// AddFeatures adds fields to Features.
func (s *Standing) AddFeatures(fields map[string]any) {
	if s.Features == nil {
		s.Features = fields
	} else {
		maps.Copy(s.Features, fields)
	}
}

// A playerRead is a player's row, the number of better rows, the player's segments, and the rows around them.
type playerRead struct {
	ranked
	better   int
	state    board.PlayerState
	segments []string
	near     []ranked
}

// Player reads where a player stands and, unless around is negative, that many rows on each side.
// An unranked player has no neighbours, and a percentile of 0.
func (r *Reader) Player(ctx context.Context, b *board.Board, table Table, player string, around int) (*Standing, error) {
	if err := input.CheckPlayer("player", player); err != nil {
		return nil, err
	}
	return read(ctx, r, b, table, 2*around, func(t *reading) (*Standing, error) {
		got, err := t.findPlayer(player, around)
		if err == nil && got.Key == "" {
			got, err = t.findUnranked(player, around, got)
		}
		switch {
		case err != nil:
			return nil, err
		case got.Key == "" && t.settling():
			return nil, fault.NoPlayer.New("player %.64q has no visible score there yet, but the window is settling; ask again", player)
		case got.Key == "":
			return nil, fault.NoPlayer.New("player %.64q has no visible score there", player)
		}

		s := &Standing{Entry: got.entry(t.Slot, t.now), Segments: got.segments}
		if s.Summary, _ = t.summary(); s.Rank == 0 {
			s.Features = map[string]any{"rank": nil} // these take the place of the entry's NullRank
			return s, nil
		}
		s.Total = max(s.Total, got.better+1) // the sizes and the counts were read at different instants
		if s.Percentile = 100 * float64(s.Total-got.better) / float64(s.Total); around >= 0 {
			s.Around = t.entries(got.near)
		}
		return s, nil
	})
}

// withSegments appends the queries whose answers newPlayerRead needs.
func (t *reading) withSegments(player string, queries ...store.Query) []store.Query {
	queries = append(queries, store.Query{Op: store.Get, Table: board.States, ID: player})
	if t.Slot.Board.SegmentsExpire() {
		queries = append(queries, store.Query{Op: store.Get, Table: board.SegmentDates, ID: player})
	}
	return queries
}

func (t *reading) newPlayerRead(answers []store.Answer) playerRead {
	got := playerRead{state: board.ParseState(answers[0].Value)}
	if got.segments = got.state.Segments; len(answers) > 1 {
		got.segments = t.Slot.Board.CurrentSegments(got.state, answers[1].Value, t.now)
	}
	return got
}

// findPlayer makes one call to the player's shard, and then one to each other shard.
func (t *reading) findPlayer(player string, around int) (got playerRead, err error) {
	home := t.Slot.Board.ShardOf(player)
	if around >= 0 {
		return t.findWithNeighbours(home, player, 2*around+1)
	}
	queries := t.withTally(player, append(make([]store.Query, 0, fewQueries), t.placeOf(player), profileOf(player))...)
	found, err := t.askOne(home, t.withSegments(player, queries...)...)
	if err != nil {
		return got, err
	}
	placements := []placement{t.newPlacement(home, player, found[0])}
	err = t.countElsewhere(placements)
	got = t.newPlayerRead(found[len(queries):])
	got.ranked = placements[0].ranked
	if got.Record = found[1].Value; t.tallies.Name != "" {
		got.Extra = found[2].Value
	}
	for _, count := range placements[0].better {
		got.better += count
	}
	return got, err
}

// findWithNeighbours needs no look-up of the player's row, because the rows around it include it.
func (t *reading) findWithNeighbours(home int, player string, limit int) (got playerRead, err error) {
	query := store.Query{Op: store.Around, Table: t.rowTable, ID: player, Limit: limit, With: board.Profiles.Name, Also: t.tallies.Name}
	queries := append(make([]store.Query, 0, fewQueries), query)
	dense := t.rowTable.Ties == store.Dense
	if dense { // a dense rank does not tell how many rows are better
		queries = append(queries, t.placeOf(player))
	}
	found, err := t.askOne(home, t.withSegments(player, queries...)...)
	if err != nil {
		return got, err
	}
	if got = t.newPlayerRead(found[len(queries):]); len(found[0].Rows) == 0 {
		return got, nil
	}
	near, err := t.joinNeighbours(home, query, found[0])
	if err != nil {
		return got, err
	}
	got.near = t.rank(near.Rows, near.Count, near.Ahead)
	got.ranked = got.near[indexOf(near.Rows, player)]
	if got.better = got.rank - 1; dense {
		got.better = found[1].Count
	}
	return got, nil
}

func indexOf(rows []store.Row, player string) int {
	return slices.IndexFunc(rows, func(row store.Row) bool { return row.ID == player })
}
