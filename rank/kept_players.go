package rank

import (
	"context"
	"slices"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/store"
)

// Locks say which of a player's name and meta a moderator has set, so that no score may change them.
type Locks struct {
	NameLocked bool `json:"name_locked,omitzero"`
	MetaLocked bool `json:"meta_locked,omitzero"`
}

func keptScore(e LogEntry, fields playerFields) KeptScore {
	return KeptScore{e, fields.Profile, fields.Hidden, Locks{fields.NameLocked, fields.MetaLocked}}
}

// OnlyDescribes reports whether s has no entry of a log, and only says something about its player.
func (s *KeptScore) OnlyDescribes() bool {
	hasEntry := s.ID != "" || !s.Received.IsZero() || s.Score != "" || s.Status != "" || s.Event != "" || !s.IsScore()
	return !hasEntry && (s.Name != "" || len(s.Meta) > 0 || s.Hidden || s.Locks != Locks{})
}

// EachDescription calls visit, until it fails, with a KeptScore that OnlyDescribes each wanted player who has a name, meta
// or lock, or is hidden. Draft.Restore takes these too, so a backup can have players who have no score. A player may come twice.
func (e *Engine) EachDescription(ctx context.Context, name string, wanted func(player string) bool, visit func(*KeptScore) error) error {
	if wanted == nil || visit == nil {
		return CodeInvalid.New("EachDescription needs both of its functions")
	}
	return e.host.WithBoard(ctx, name, func(b *Board) error {
		for shard := range b.Shards {
			for _, table := range []store.Table{board.Profiles, board.States} {
				if err := e.host.describeTable(ctx, b, shard, table, wanted, visit); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (h *Host) describeTable(ctx context.Context, b *Board, shard int, table store.Table, wanted func(string) bool, visit func(*KeptScore) error) error {
	for query := (store.Query{Op: store.Scan, Table: table, Limit: scanCells}); ; {
		answers, err := h.Shard(b, shard).Read(ctx, query)
		if err != nil {
			return err
		}
		var players []string
		for _, row := range answers[0].Rows {
			players = append(players, row.ID)
		}
		players = slices.DeleteFunc(players, func(player string) bool { return !wanted(player) })
		found, err := h.readFields(ctx, b, players...)
		for i := 0; err == nil && i < len(players); i++ {
			s := keptScore(LogEntry{Player: players[i]}, found[i])
			hasProfile := s.Name != "" || len(s.Meta) > 0
			if s.OnlyDescribes() && hasProfile == (table.Name == board.Profiles.Name) {
				err = visit(&s)
			}
		}
		if query.ID = answers[0].Value; err != nil || query.ID == "" {
			return err
		}
	}
}
