package standings

import (
	"cmp"
	"slices"

	"github.com/rankcast/rankcast/rank/internal/changefeed"
	"github.com/rankcast/rankcast/rank/store"
)

// maxMovedInMemory is about how many players who moved a listing of a whole board keeps in memory.
const maxMovedInMemory = 2_000_000

// movedPlayers keeps on disk the players who moved during a listing, once they are too many
// for memory. An import can move every player of a board while a snapshot is read.
type movedPlayers struct {
	limit int      // the size of a set that is kept in memory
	file  *runFile // of rows that have only an id; nil until it is needed
}

// spill writes a set to disk.
func (m *movedPlayers) spill(players changefeed.PlayerSet) (err error) {
	for ids := range players.Groups() {
		if m.file == nil {
			file, err := newRunFile()
			if err != nil {
				return err
			}
			m.file = file
		}
		slices.Sort(ids)
		rows := make([]store.Row, len(ids))
		for i, id := range ids {
			rows[i].ID = id
		}
		if err = cmp.Or(m.file.write(rows), m.file.endRun()); err != nil {
			return err
		}
	}
	return nil
}

// eachSet visits the players on disk and those of one more set, in sets that share no player.
func (m *movedPlayers) eachSet(last changefeed.PlayerSet, visit func(changefeed.PlayerSet) error) error {
	if m.file == nil {
		return visit(last)
	}
	if err := m.spill(last); err != nil {
		return err
	}
	var set changefeed.PlayerSet
	err := mergeRuns([]*runFile{m.file}, func(row store.Row) error {
		if set.Len() == m.limit && !set.Has(row.ID) { // a player's repeats are adjacent, so they stay in one set
			if err := visit(set); err != nil {
				return err
			}
			set = changefeed.PlayerSet{}
		}
		set.Add([]byte(row.ID))
		return nil
	})
	if err != nil {
		return err
	}
	return visit(set)
}

func (m *movedPlayers) close() {
	if m.file != nil {
		m.file.Close()
	}
}
