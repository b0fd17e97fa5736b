package standings

import (
	"context"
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
}

// A sighting is a player's row, the number that are better, their segments, and the rows about them.
type sighting struct {
	ranked
	better   int
	segments []string
	near     []ranked
}

// Player reads where a player stands and, unless around is negative, that many rows on each side.
func (r *Reader) Player(ctx context.Context, b *board.Board, table Table, player string, around int) (*Standing, error) {
	if err := input.CheckPlayer("player", player); err != nil {
		return nil, err
	}
	return read(ctx, r, b, table, 2*around, func(t *reading) (*Standing, error) {
		seen, err := t.sight(player, around)
		switch {
		case err != nil:
			return nil, err
		case seen.Key == "" && t.settling():
			return nil, fault.NoPlayer.New("player %.64q has no visible score there yet, but the window is settling; ask again", player)
		case seen.Key == "":
			return nil, fault.NoPlayer.New("player %.64q has no visible score there", player)
		}

		s := &Standing{Entry: seen.entry(t.Slot, t.now), Segments: seen.segments}
		s.Summary, _ = t.summary()
		s.Total = max(s.Total, seen.better+1) // shards are sized at another instant than they are counted
		if s.Percentile = 100 * float64(s.Total-seen.better) / float64(s.Total); around >= 0 {
			s.Around = t.entries(seen.near)
		}
		return s, nil
	})
}

// withSegments appends the queries from whose answers t.segments finds a player's segments.
func (t *reading) withSegments(player string, queries ...store.Query) []store.Query {
	queries = append(queries, store.Query{Op: store.Get, Table: board.States, ID: player})
	if t.Slot.Board.SegmentsExpire() {
		queries = append(queries, store.Query{Op: store.Get, Table: board.SegmentDates, ID: player})
	}
	return queries
}

func (t *reading) segments(answers []store.Answer) []string {
	state := board.ParseState(answers[0].Value)
	if len(answers) == 1 {
		return state.Segments
	}
	return t.Slot.Board.CurrentSegments(state, answers[1].Value, t.now)
}

// sight finds a player, with one call to their shard and then one to each other.
func (t *reading) sight(player string, around int) (seen sighting, err error) {
	home := t.Slot.Board.ShardOf(player)
	if around >= 0 {
		return t.sightAmongNeighbours(home, player, 2*around+1)
	}
	found, err := t.askOne(home, t.withSegments(player, t.placeOf(player), profileOf(player))...)
	if err != nil {
		return seen, err
	}
	places := []place{t.newPlace(home, player, found[0])}
	err = t.countElsewhere(places)
	seen = sighting{ranked: places[0].ranked, segments: t.segments(found[2:])}
	seen.Record = found[1].Value
	for _, count := range places[0].better {
		seen.better += count
	}
	return seen, err
}

// sightAmongNeighbours needs no look-up of the player's row, as the rows about it include it.
func (t *reading) sightAmongNeighbours(home int, player string, limit int) (seen sighting, err error) {
	query := store.Query{Op: store.Around, Table: t.rowTable, ID: player, Limit: limit, With: board.Profiles.Name}
	queries := []store.Query{query}
	dense := t.rowTable.Ties == store.Dense
	if dense { // a dense rank does not tell how many rows are better
		queries = append(queries, t.placeOf(player))
	}
	found, err := t.askOne(home, t.withSegments(player, queries...)...)
	if err != nil || len(found[0].Rows) == 0 {
		return seen, err
	}
	near, err := t.joinNeighbours(home, query, found[0])
	if err != nil {
		return seen, err
	}
	seen = sighting{near: t.rank(near.Rows, near.Count, near.Ahead), segments: t.segments(found[len(queries):])}
	seen.ranked = seen.near[indexOf(near.Rows, player)]
	if seen.better = seen.rank - 1; dense {
		seen.better = found[1].Count
	}
	return seen, nil
}

func indexOf(rows []store.Row, player string) int {
	return slices.IndexFunc(rows, func(row store.Row) bool { return row.ID == player })
}
