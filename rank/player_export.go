package rank

import (
	"context"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/store"
)

// An Exporter reads a feature's data about a player for Engine.ExportPlayer: all that the feature's Eraser and
// PerPlayer tables would lose in an erase, but for what only repeats other data. It must not skip a hidden player.
type Exporter struct {
	// Name is the field of the export that gets the data.
	Name string

	// Read returns a value that can be encoded as JSON. The field is left out for nil, a zero value or an empty slice or map.
	Read func(ctx context.Context, b *Board, player string) (any, error)
}

// OnExport registers exporters. Call it before the engine is used.
func (h *Host) OnExport(exporters ...Exporter) { h.exporters = append(h.exporters, exporters...) }

// A StoredRow is a player's row in one window, period and segment, whether it is visible, hidden or unranked.
type StoredRow = ledger.StoredRow

// A PlayerExport is everything that one board stores about a player.
type PlayerExport struct {
	Board string `json:"board"`
	board.Profile
	Locks
	Hidden   bool        `json:"hidden,omitzero"`
	Blocked  bool        `json:"blocked,omitzero"`
	Segments []string    `json:"segments,omitempty"`
	Rows     []StoredRow `json:"rows,omitempty"`

	// A board with HistoryAll has Scores, oldest first and struck ones too. Another may have History, newest first.
	Scores  []LogEntry       `json:"scores,omitempty"`
	History []jsontext.Value `json:"history,omitempty"`

	// Features has what each Exporter found.
	Features map[string]any `json:",embed"`
}

// ExportPlayer reads everything that a board stores about a player. It returns nil if that is nothing.
// It takes several reads, so a write during the call may show in only some parts.
func (e *Engine) ExportPlayer(ctx context.Context, name, player string) (*PlayerExport, error) {
	if err := CheckPlayer("player", player); err != nil {
		return nil, err
	}
	return WithBoard(ctx, e.host, name, func(b *Board) (*PlayerExport, error) {
		export, err := e.host.exportOwn(ctx, b, player)
		if err != nil {
			return nil, err
		}
		for _, exporter := range e.host.exporters {
			value, err := exporter.Read(ctx, b, player)
			if err != nil {
				return nil, err
			}
			if !isEmpty(value) {
				export.Features = withField(export.Features, exporter.Name, value)
			}
		}
		if isEmpty(*export) {
			return nil, nil
		}
		export.Board = b.Name
		return export, nil
	})
}

func isEmpty(value any) bool {
	v := reflect.ValueOf(value)
	return value == nil || v.IsZero() || (v.Kind() == reflect.Slice || v.Kind() == reflect.Map) && v.Len() == 0
}

// exportOwn reads what the engine itself stores.
func (h *Host) exportOwn(ctx context.Context, b *Board, player string) (*PlayerExport, error) {
	shard := h.Shard(b, b.ShardOf(player))
	get := func(table store.Table, id string) store.Query {
		return store.Query{Op: store.Get, Table: table, ID: id}
	}
	cells, err := shard.Read(ctx, get(board.Profiles, player), get(board.States, player), get(board.Blocks, b.BlockID(player)), get(ledger.Histories, player), logQuery(player))
	if err != nil {
		return nil, err
	}
	state := board.ParseState(cells[1].Value)
	export := &PlayerExport{
		Profile: board.ParseProfile(cells[0].Value), Locks: Locks{state.NameLocked, state.MetaLocked}, Hidden: state.Hidden,
		Segments: state.Segments, Blocked: cells[2].Value != "", History: ledger.ParseHistory(cells[3].Value, len(cells[3].Value)),
	}
	err = eachEntry(ctx, shard, []ledger.Log{ledger.ParseLog(player, cells[4].Value)}, func(_ int, e *LogEntry) {
		export.Scores = append(export.Scores, forClients(*e))
	})
	for i := 0; err == nil && i < len(b.Windows); i++ {
		var rows []StoredRow
		rows, err = h.storedRows(ctx, b.Windows[i], player, state)
		export.Rows = append(export.Rows, rows...)
	}
	return export, err
}

// storedRows reads a player's rows in every period of a window, oldest first. It looks where an erase does.
func (h *Host) storedRows(ctx context.Context, w *Window, player string, state board.PlayerState) (rows []StoredRow, _ error) {
	now := h.now()
	periods, err := h.storedPeriods(ctx, w, player, state.Hidden, now)
	if err != nil {
		return nil, err
	}
	for some := range slices.Chunk(append(periods, w.Current(now).Period), slotsAtOnce/(1+len(state.Segments))) {
		var found []StoredRow
		err = h.Shard(w.Board, w.Board.ShardOf(player)).Try(ctx, &Op{Run: func(tx *Tx) error {
			p := h.ledger.Open(tx, w.Board, player, now)
			found = nil
			for _, period := range some {
				for _, slot := range slotsOf(state, Slot{Window: w, Period: period}) {
					found = append(found, ledger.StoredRows(p, slot)...)
				}
			}
			return nil
		}})
		if err != nil {
			return nil, err
		}
		rows = append(rows, found...)
	}
	return rows, nil
}
