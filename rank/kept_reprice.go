package rank

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/rankcast/rankcast/rank/internal/ledger"
)

// A Repricing gives other points to a kept score that a feature added.
type Repricing struct {
	// Points has the score's ID and At, which find it, and its new Units and Tiebreak.
	Points Points

	// With runs at the end of the op that changes the score, and may refuse the change.
	With func(*PlayerTx) error
}

// finds reports whether an entry may be the score. An entry has no id if an earlier one had taken it.
func (r *Repricing) finds(e *LogEntry) bool {
	return e.By == ledger.ByServer && e.At.Equal(r.Points.At) && cmp.Or(e.ID, r.Points.ID) == r.Points.ID
}

// Reprice changes a score of each of some players of a shard, on a board with HistoryAll. Like an edit, it leaves final periods
// as they are. A score that has been struck, edited or erased stays so, and then only With runs. Reprice calls refused
// with each op that fails, and stops if that returns an error. It is safe to repeat.
func (h *Host) Reprice(ctx context.Context, b *Board, shard int, byPlayer map[string]Repricing, refused func(*PlayerOp) error) error {
	if err := CheckKeepsAll(b); err != nil || len(byPlayer) == 0 {
		return err
	}
	plan := func(replays []*ledger.Replay) error {
		for _, replay := range replays {
			with := byPlayer[replay.Log.Player].With
			replay.With = func(p *PlayerTx) error { return cmp.Or(h.ledger.Accepts(b), with(p)) }
		}
		found := map[string]bool{}
		return visitFirst(ctx, h.Shard(b, shard), func(replay *ledger.Replay, e *LogEntry) {
			change := byPlayer[e.Player]
			if found[e.Player] || !change.finds(e) {
				return
			}
			if found[e.Player] = true; !e.Struck && !e.Edited {
				replay.Reprice(e, &change.Points)
			}
		})(replays)
	}
	return h.replayPlayers(ctx, b, shard, slices.Sorted(maps.Keys(byPlayer)), plan, refused)
}
