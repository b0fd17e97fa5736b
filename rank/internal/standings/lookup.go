package standings

import (
	"slices"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/store"
)

// rowsIn drops the rows of players who are not in a table, and gives the others their keys in it.
func (s *Source) rowsIn(table store.Table, rows []store.Row) ([]store.Row, error) {
	err := s.lookUp(table, rows, func(row *store.Row) *string { return &row.Key })
	return slices.DeleteFunc(rows, func(row store.Row) bool { return row.Key == "" }), err
}

// addProfiles puts each player's profile in the Record of their row, and their tally in its Extra.
func (t *reading) addProfiles(rows []ranked) error {
	found := make([]store.Row, len(rows))
	for i := range rows {
		found[i].ID = rows[i].ID
	}
	err := t.lookUp(board.Profiles, found, func(row *store.Row) *string { return &row.Record })
	if err == nil && t.tallies.Name != "" {
		err = t.lookUp(t.tallies, found, func(row *store.Row) *string { return &row.Extra })
	}
	for i := range rows {
		rows[i].Record, rows[i].Extra = found[i].Record, found[i].Extra
	}
	return err
}

// lookUp reads each player's cell of a table into the given field of their row.
func (s *Source) lookUp(table store.Table, rows []store.Row, field func(*store.Row) *string) error {
	b := s.board
	byShard := make([][]*store.Row, b.Shards)
	for i := range rows {
		shard := b.ShardOf(rows[i].ID)
		byShard[shard] = append(byShard[shard], &rows[i])
	}
	return batch.Each(b.Shards, func(shard int) error {
		for chunk := range slices.Chunk(byShard[shard], MaxLimit) {
			queries := make([]store.Query, len(chunk))
			for i, row := range chunk {
				queries[i] = store.Query{Op: store.Get, Table: table, ID: row.ID}
			}
			answers, _, err := s.Read(shard, queries...)
			if err != nil {
				return err
			}
			for i, row := range chunk {
				*field(row) = answers[i].Value
			}
		}
		return nil
	})
}
