package rank

import (
	"context"
	"slices"
	"strings"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/store"
)

// A PlayerTable is a table, in every shard, whose cells are about players.
type PlayerTable struct {
	Table store.Table

	// Leave these nil if each cell's ID is a player's id, and the cell is in that player's shard.
	// Otherwise Owner returns the player of a cell. First returns a query for a player's first cell,
	// and a function that extracts the cell's ID from the answer, or "" if there is none.
	Owner func(cell string) string
	First func(player string) (store.Query, func(store.Answer) string)
}

// OnListPlayers adds a feature's tables to those that Engine.Players scans. PerPlayer tables are
// always scanned. Call it before the engine is used.
func (h *Host) OnListPlayers(tables ...func(*board.Board) []PlayerTable) {
	h.playerTables = append(h.playerTables, tables...)
}

func (t PlayerTable) owner(cell string) string {
	if t.Owner == nil {
		return cell
	}
	return t.Owner(cell)
}

func (t PlayerTable) first(player string) (store.Query, func(store.Answer) string) {
	if t.First != nil {
		return t.First(player)
	}
	return store.Query{Op: store.Get, Table: t.Table, ID: player}, func(answer store.Answer) string {
		if answer.Value == "" {
			return ""
		}
		return player
	}
}

// A playerSource is a PlayerTable in one shard.
type playerSource struct {
	sourceID
	PlayerTable
}

func (h *Host) featureTables(b *board.Board) (all []PlayerTable) {
	for _, tables := range h.playerTables {
		all = append(all, tables(b)...)
	}
	return all
}

// playerSources returns, in order, all of a board's tables that have players.
func (h *Host) playerSources(ctx context.Context, b *board.Board) (sources []playerSource, err error) {
	features := h.featureTables(b)
	for shard := range b.Shards {
		tables, err := h.PlayerTables(ctx, b, shard)
		if err != nil {
			return nil, err
		}
		for _, table := range tables {
			sources = append(sources, playerSource{sourceID{0, shard, table.Name}, PlayerTable{Table: table}})
		}
		for i, table := range features {
			sources = append(sources, playerSource{sourceID{i + 1, shard, table.Table.Name}, table})
		}
	}
	slices.SortFunc(sources, func(s, t playerSource) int { return s.compare(t.sourceID) })
	return sources, nil
}

// PlayerTables returns the tables of a shard whose cells' IDs are players: profiles, states, the whole
// board's rows and PerPlayer tables. They are in order of name, which puts the profiles first.
func (h *Host) PlayerTables(ctx context.Context, b *Board, shard int) ([]store.Table, error) {
	tables, err := h.rowTables(ctx, b, shard)
	if err != nil {
		return nil, err
	}
	names, err := h.Shard(b, shard).Tables(ctx, board.PerPlayerPrefix)
	for _, name := range names {
		tables = append(tables, board.PerPlayerTable(name))
	}
	tables = append(tables, board.Profiles, board.States)
	slices.SortFunc(tables, func(t, u store.Table) int { return strings.Compare(t.Name, u.Name) })
	return tables, err
}

// PlayersIn returns, in the same order, those of some players who have a cell in a table of their shard.
func (h *Host) PlayersIn(ctx context.Context, b *Board, table store.Table, players []string) ([]string, error) {
	queries, answers := make([][]store.Query, b.Shards), make([][]store.Answer, b.Shards)
	for _, player := range players {
		shard := b.ShardOf(player)
		queries[shard] = append(queries[shard], store.Query{Op: store.Get, Table: table, ID: player})
	}
	err := EachShard(b, func(shard int) (err error) {
		if len(queries[shard]) > 0 {
			answers[shard], err = h.Shard(b, shard).Read(ctx, queries[shard]...)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	var found []string
	for _, player := range players {
		shard := b.ShardOf(player)
		if answers[shard][0].Value != "" {
			found = append(found, player)
		}
		answers[shard] = answers[shard][1:]
	}
	return found, nil
}

// rowTables returns a shard's tables of the whole board's rows, visible or hidden, in every window and period.
// It includes the tables of tallies, which have the unranked players.
func (h *Host) rowTables(ctx context.Context, b *board.Board, shard int) (tables []store.Table, err error) {
	for _, w := range b.Windows {
		for hidden, prefix := range map[bool]string{false: w.RowPrefixes()[0], true: w.RowPrefixes()[2]} {
			names, err := h.Shard(b, shard).Tables(ctx, prefix)
			if err != nil {
				return nil, err
			}
			for _, name := range names {
				tables = append(tables, w.SlotOf(name).Rows(hidden))
			}
		}
		if !w.ListsUnranked() {
			continue
		}
		names, err := h.Shard(b, shard).Tables(ctx, w.TallyPrefixes()[0])
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			tables = append(tables, w.SlotOf(name).Tallies())
		}
	}
	return tables, nil
}

// filterPlayers calls keep with the ID of each player's first cell in a source, or "", and
// returns the players that it accepts.
func (h *Host) filterPlayers(ctx context.Context, b *board.Board, source playerSource, players []string, keep func(cell string) bool) (kept []string, err error) {
	var queries []store.Query
	cellOf := make([]func(store.Answer) string, len(players))
	for i, player := range players {
		if source.First != nil || b.ShardOf(player) == source.Shard {
			var query store.Query
			query, cellOf[i] = source.first(player)
			queries = append(queries, query)
		}
	}
	if len(queries) == 0 && keep("") {
		return players, nil
	}
	answers, err := h.Shard(b, source.Shard).Read(ctx, queries...)
	if err != nil {
		return nil, err
	}
	for i, player := range players {
		cell := ""
		if cellOf[i] != nil {
			cell, answers = cellOf[i](answers[0]), answers[1:]
		}
		if keep(cell) {
			kept = append(kept, player)
		}
	}
	return kept, nil
}
