package standings

import (
	"cmp"
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/changefeed"
	"github.com/rankcast/rankcast/rank/internal/wait"
	"github.com/rankcast/rankcast/rank/store"
)

// A Part makes one of the reads of a listing.
type Part func(...store.Query) ([]store.Answer, error)

// A listing reads a shard's table of players in several parts while the table changes. That alone would miss
// a row that moves from an unread part to a read one, and repeat a row that moves the other
// way. So the change feed says whose rows changed meanwhile, and those are read again.
type listing struct {
	shard        int
	table        store.Table
	slot         *board.Slot   // of table, if the rows are read again as a snapshot has them
	cellsPerRead int           // when rows are read again
	pause        int           // after each read, as a multiple of the time that it took
	timeout      time.Duration // for a late notice
}

// run calls readParts. It then passes sets of the players who moved to onMoved, which must drop the rows of theirs that readParts
// found, and their new rows to onReread, a group at a time. It reports whether it found all who moved: see changefeed.Changes.
func (l listing) run(
	s *Source, readParts func(Part) error, onMoved func(changefeed.PlayerSet) error, onReread func([]store.Row) error,
) (complete bool, _ error) {
	pause, moved := wait.Pace(s.ctx, l.pause), movedPlayers{limit: maxMovedInMemory / s.board.Shards}
	defer moved.close()
	tracker := s.feed.Track(s.board.Target(l.shard).Shard, l.table, l.timeout, l.otherTables()...)
	defer tracker.Stop()
	err := readParts(func(queries ...store.Query) ([]store.Answer, error) {
		answers, position, err := s.Read(l.shard, queries...)
		if err != nil {
			return nil, err
		}
		tracker.Observe(s.ctx, position)
		pause()
		return answers, moved.spill(tracker.TakePlayers(moved.limit))
	})
	if err != nil {
		return false, err
	}
	changes := tracker.Changes(s.ctx)
	tracker.Stop()
	err = moved.eachSet(changes.Players, func(set changefeed.PlayerSet) error {
		if err := onMoved(set); err != nil {
			return err
		}
		for players := range set.Groups() {
			rows, err := l.reread(s, players)
			if err == nil {
				err = onReread(rows)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return changes.Complete, cmp.Or(err, s.ctx.Err())
}

// otherTables returns the tables from which a snapshot's row is read besides l.table.
func (l listing) otherTables() []store.Table {
	if l.slot == nil {
		return nil
	}
	return []store.Table{board.Profiles, l.slot.Tallies(), l.slot.Unranked()}
}

// reread returns the rows of those players who have one.
func (l listing) reread(s *Source, players []string) (rows []store.Row, _ error) {
	tables, pause := append([]store.Table{l.table}, l.otherTables()...), wait.Pace(s.ctx, l.pause)
	for chunk := range slices.Chunk(players, l.cellsPerRead/len(tables)) {
		var queries []store.Query
		for _, table := range tables {
			for _, player := range chunk {
				queries = append(queries, store.Query{Op: store.Get, Table: table, ID: player})
			}
		}
		answers, _, err := s.Read(l.shard, queries...)
		if err != nil {
			return nil, err
		}
		for i, player := range chunk {
			row := store.Row{Key: answers[i].Value, ID: player}
			if l.slot != nil {
				row.Record, row.Extra = answers[len(chunk)+i].Value, answers[2*len(chunk)+i].Value
				if key := answers[3*len(chunk)+i].Value; key != "" {
					row.Key = unrankedMark + key
				}
			}
			if row.Key != "" {
				rows = append(rows, row)
			}
		}
		pause()
	}
	return rows, nil
}

// List returns the rows that list finds in a shard's table of players. A player whose row changed meanwhile is
// returned wherever in the table they now are. If it is not known whose did, the reply says "settling".
func (s *Source) List(shard int, table store.Table, list func(Part) ([]store.Row, error)) ([]store.Row, error) {
	var rows, reread []store.Row
	l := listing{shard: shard, table: table, cellsPerRead: MaxLimit, timeout: 500 * time.Millisecond}
	complete, err := l.run(s, func(read Part) (err error) {
		rows, err = list(read)
		return err
	}, func(moved changefeed.PlayerSet) error {
		rows = slices.DeleteFunc(rows, func(row store.Row) bool { return moved.Has(row.ID) })
		return nil
	}, func(group []store.Row) error {
		reread = append(reread, group...)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if !complete {
		s.unsettled[shard] = true
	}
	return append(rows, reread...), nil
}
