package standings

import (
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

// run calls readParts, and then passes the new rows of the changed players to onReread, a group at
// a time. The caller must drop the rows of those players that readParts found.
func (l listing) run(s *Source, readParts func(Part) error, onReread func([]store.Row) error) (changefeed.Changes, error) {
	pause := wait.Pace(s.ctx, l.pause)
	tracker := s.feed.Track(s.board.Target(l.shard).Shard, l.table, l.timeout, l.otherTables()...)
	defer tracker.Stop()
	err := readParts(func(queries ...store.Query) ([]store.Answer, error) {
		answers, position, err := s.Read(l.shard, queries...)
		if err == nil {
			tracker.Observe(s.ctx, position)
			pause()
		}
		return answers, err
	})
	if err != nil {
		return changefeed.Changes{}, err
	}
	changes := tracker.Changes(s.ctx)
	tracker.Stop()
	for players := range changes.Players.Groups() {
		rows, err := l.reread(s, players)
		if err == nil {
			err = onReread(rows)
		}
		if err != nil {
			return changes, err
		}
	}
	return changes, s.ctx.Err()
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
	changes, err := l.run(s, func(read Part) (err error) {
		rows, err = list(read)
		return err
	}, func(group []store.Row) error {
		reread = append(reread, group...)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if !changes.Complete {
		s.unsettled[shard] = true
	}
	return append(slices.DeleteFunc(rows, func(row store.Row) bool { return changes.Players.Has(row.ID) }), reread...), nil
}
