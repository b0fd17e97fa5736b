package standings

import (
	"slices"

	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/fault"
	"github.com/rankcast/rankcast/rank/input"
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

// A sighting is a player's place, their record of States, and the rows about them.
type sighting struct {
	place
	state string
	near  []ranked
}

// Player reads where a player stands and, unless around is negative, that many rows on each side.
func (r *Reader) Player(b *board.Board, table Table, player string, around int) (*Standing, error) {
	if err := input.CheckPlayer("player", player); err != nil {
		return nil, err
	}
	return read(r, b, table, func(t *reading) (*Standing, error) {
		sight := t.sightByPlace
		if around >= 0 && b.Shards == 1 {
			sight = t.sightAmongNeighbours
		}
		seen, err := sight(player, 2*around+1)
		switch {
		case err != nil:
			return nil, err
		case seen.Key == "" && t.settling():
			return nil, fault.NoPlayer.New("player %.64q has no visible score there yet, but the window is settling; ask again", player)
		case seen.Key == "":
			return nil, fault.NoPlayer.New("player %.64q has no visible score there", player)
		}

		s := &Standing{Entry: t.entry(seen.ranked), Segments: board.ParseState(seen.state).Segments}
		s.Summary, _ = t.summary()
		better := 0
		for _, count := range seen.better {
			better += count
		}
		s.Total = max(s.Total, better+1) // shards are sized at another instant than they are counted
		if s.Percentile = 100 * float64(s.Total-better) / float64(s.Total); around >= 0 {
			s.Around = t.entries(seen.near)
		}
		return s, nil
	})
}

func stateOf(player string) store.Query {
	return store.Query{Op: store.Get, Table: board.States, ID: player}
}

// sightByPlace finds the player, and then the rows about them in every shard, if any are wanted.
func (t *reading) sightByPlace(player string, rows int) (seen sighting, err error) {
	places, answers, err := t.places([]string{player}, profileOf, stateOf)
	if err != nil {
		return seen, err
	}
	seen = sighting{place: places[0], state: answers[0][1].Value}
	if seen.Record = answers[0][0].Value; seen.Key != "" && rows > 0 {
		seen.near, err = t.aroundShards(seen.Row, rows)
	}
	return seen, err
}

// sightAmongNeighbours is for one shard, where the rows about a player include their own.
func (t *reading) sightAmongNeighbours(player string, rows int) (seen sighting, err error) {
	queries := []store.Query{{Op: store.Around, Table: t.rowTable, ID: player, Limit: rows, With: board.Profiles.Name}, stateOf(player)}
	dense := t.rowTable.Ties == store.Dense
	if dense { // a dense rank does not tell how many rows are better
		queries = append(queries, store.Query{Op: store.Place, Table: t.rowTable, ID: player})
	}
	answers, err := t.askAll(queries...)
	if err != nil {
		return seen, err
	}
	found := answers[0]
	seen = sighting{near: t.rank(found[0].Rows, found[0].Count, found[0].Ahead), state: found[1].Value}
	if i := slices.IndexFunc(seen.near, func(row ranked) bool { return row.ID == player }); i >= 0 {
		if seen.place = (place{seen.near[i], []int{seen.near[i].rank - 1}}); dense {
			seen.better[0] = found[2].Count
		}
	}
	return seen, nil
}
