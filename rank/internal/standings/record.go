package standings

import (
	"context"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/store"
)

// Cell returns a player's cell in one of the board's tables, or refuses an id that no player can have.
func (s *Source) Cell(table store.Table, player string) (string, error) {
	if err := input.CheckPlayer("player", player); err != nil {
		return "", err
	}
	answers, _, err := s.Read(s.board.ShardOf(player), store.Query{Op: store.Get, Table: table, ID: player})
	if err != nil {
		return "", err
	}
	return answers[0].Value, nil
}

// Cell is [Source.Cell] for a reply that cannot say "stale". It fails rather than return a stale value.
func (r *Reader) Cell(ctx context.Context, b *board.Board, table store.Table, player string) (string, error) {
	source := Source{ctx: ctx, board: b, batcher: r.batcher}
	cell, err := source.Cell(table, player)
	if err == nil && source.stale.Load() {
		return "", batch.ErrOutOfDate
	}
	return cell, err
}

// RecordPage reads a page whose entries are made from one record in a player's shard. The page has a ReadSet, so it can be
// cached and followed. Notices do not mention records, so each op that changes this one must pass mark to Tx.InvalidatePlayer.
func (r *Reader) RecordPage(ctx context.Context, b *board.Board, table store.Table, player, mark string, entries func(record string) []Entry) (*Page, error) {
	t, home := r.begin(ctx, b.Windows[0].Current(r.now()), r.now()), b.ShardOf(player)
	answers, err := t.askOne(home, store.Query{Op: store.Get, Table: table, ID: player})
	if err == nil {
		err = t.readRemaining()
	}
	if err != nil {
		return nil, err
	}
	page := &Page{Entries: entries(answers[0].Value), ReadSet: &ReadSet{
		Slot: board.Slot{Window: &board.Window{}}, Positions: t.Positions, Sizes: make([]int, b.Shards),
		table: table.Name, rows: []ranked{{Row: store.Row{ID: mark}}},
	}}
	page.Total, page.ReadSet.Sizes[home] = len(page.Entries), len(page.Entries)
	for _, e := range page.Entries {
		page.ReadSet.rows = append(page.ReadSet.rows, ranked{store.Row{ID: e.Player, Record: string(e.Score)}, e.Rank})
	}
	if page.Stale = t.stale.Load(); page.Stale {
		page.ReadSet.Until = t.now.Add(unsettledTTL)
	}
	return page, nil
}
