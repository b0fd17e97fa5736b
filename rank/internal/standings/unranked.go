package standings

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/store"
)

// nullRank is the Entry.NullRank of an unranked player.
var nullRank = jsontext.Value(`{"rank":null}`)

var errUnrankedFilter = fault.Invalid.New("unranked does not go with min_rank, max_rank, min_score, max_score, among, tag, a repeated segment, an area or a draw")

// listUnranked makes a reading read the slot's unranked players in place of its ranked ones. Call it before any read.
func (t *reading) listUnranked() {
	t.unranked, t.rowTable, t.tallies = true, t.Slot.Unranked(), t.Slot.Tallies()
	t.table = t.rowTable.Name
}

// unrankedQueries returns the queries whose answers unrankedRow takes.
func (t *reading) unrankedQueries(player string) []store.Query {
	return []store.Query{{Op: store.Get, Table: t.Slot.Unranked(), ID: player}, {Op: store.Get, Table: t.Slot.Tallies(), ID: player}}
}

// unrankedRow returns a row whose Key is empty unless the player is visible and unranked.
func unrankedRow(player string, answers []store.Answer) ranked {
	return ranked{Row: store.Row{Key: answers[0].Value, ID: player, Extra: answers[1].Value}}
}

// findUnranked looks among the unranked for a player who had no ranked row. If they have gained one meanwhile, it returns that.
func (t *reading) findUnranked(player string, around int, got playerRead) (playerRead, error) {
	if !t.Slot.ListsUnranked() || !t.board.KeepsAll() && !got.state.HasTallies {
		return got, nil
	}
	queries := append(t.unrankedQueries(player), profileOf(player), store.Query{Op: store.Get, Table: t.rowTable, ID: player})
	answers, err := t.askOne(t.board.ShardOf(player), queries...)
	switch {
	case err != nil:
		return got, err
	case answers[3].Value != "":
		return t.findPlayer(player, around)
	}
	got.ranked = unrankedRow(player, answers)
	got.Record = answers[2].Value
	return got, t.readRemaining()
}

// addUnranked gives their unranked rows to the placements that have no row. It asks only the shards that have any.
func (t *reading) addUnranked(placements []placement) error {
	asks := func(shard int, p *placement) bool {
		return p.Key == "" && p.mayBeUnranked && t.board.ShardOf(p.ID) == shard
	}
	answers, err := t.ask(func(shard int) (queries []store.Query) {
		for i := range placements {
			if p := &placements[i]; asks(shard, p) {
				queries = append(queries, t.unrankedQueries(p.ID)...)
			}
		}
		return queries
	})
	if err != nil {
		return err
	}
	for shard, found := range answers {
		for i := range placements {
			if p := &placements[i]; asks(shard, p) {
				p.ranked, found = unrankedRow(p.ID, found), found[2:]
			}
		}
	}
	return nil
}

// talliesOf returns the table of the tallies that a slot's ranked rows may have. It has no name if they have none.
func talliesOf(slot board.Slot) store.Table {
	if !slot.Board.RowsHaveTallies() && !slot.OfTeams {
		return store.Table{}
	}
	return slot.Tallies()
}
