package rank

import (
	"cmp"
	"context"

	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/store"
)

// A FinalPeriod is one that a strike or an edit left as it was.
type FinalPeriod struct {
	Window string `json:"window"`
	Period string `json:"period,omitzero"`
}

// A ScoreRef names a kept score. If a key and the player's token both used the ID, it is the key's unless Own is set.
type ScoreRef struct {
	Player, ID string
	Own        bool
}

func (ref ScoreRef) errNotFound() error {
	return fault.NoScore.New("player %.64q has no score with id %.64q", ref.Player, ref.ID)
}

// Strike takes back a kept score, a correction or a removal from a segment, and returns the player's row. Every table but
// those of final periods is then as if it had never been posted. Its id stays taken. Striking it again changes nothing.
func (e *Engine) Strike(ctx context.Context, name string, ref ScoreRef) (*Result, error) {
	h := e.host
	return retryReplay(context.WithoutCancel(ctx), h, name, func(ctx context.Context, b *Board) (*Result, error) {
		replay, entry, err := h.findScore(ctx, b, ref)
		if err != nil {
			return nil, err
		}
		if entry == nil {
			return nil, ref.errNotFound()
		}
		replay.Strike(entry)
		return h.rewrite(ctx, b, replay, ref.ID)
	})
}

// PutScore puts a score in place of the kept one that has its ID, struck or not, or else counts it as Submit does.
// The old score's time stays unless At is given. If own is set, the ID must be one that the player's token used.
func (e *Engine) PutScore(ctx context.Context, name string, score Score, own bool) (*Result, error) {
	h, ref := e.host, ScoreRef{string(score.Player), string(score.ID), own}
	return retryReplay(context.WithoutCancel(ctx), h, name, func(ctx context.Context, b *Board) (*Result, error) {
		replay, entry, err := h.findScore(ctx, b, ref)
		switch {
		case err != nil:
			return nil, err
		case entry == nil && own:
			return nil, ref.errNotFound()
		case entry == nil:
			return h.putNewScore(ctx, b, &score)
		case !entry.IsScore():
			return nil, fault.IDConflict.New("id %.64q belongs to a correction or a removal from a segment, which can be struck but not edited", ref.ID)
		}
		points, _, err := h.Compile(b, &score, false)
		if err = cmp.Or(err, h.ledger.Accepts(b), points.CheckBounds(b)); err != nil {
			return nil, err
		}
		if score.At != nil {
			if points.At = cmp.Or(points.At, h.Stamp()); !points.At.Equal(entry.At) {
				err = b.CheckOpen(points.At)
			}
		}
		if err != nil {
			return nil, err
		}
		replay.Edit(entry, &points)
		replay.With = func(p *PlayerTx) error { return p.UpdateProfile(false, score.Name, score.Meta) }
		return h.rewrite(ctx, b, replay, ref.ID)
	})
}

// putNewScore counts a score whose id was free a moment ago.
func (h *Host) putNewScore(ctx context.Context, b *Board, score *Score) (*Result, error) {
	op, err := h.Prepare(b, score, ScoreAndRank)
	if err == nil {
		err = h.Do(ctx, b, op)
	}
	switch {
	case fault.Is(err, fault.IDConflict) || err == nil && op.Result.Duplicate:
		return nil, ledger.ErrLogChanged // another caller made it first, so it is edited
	case err != nil:
		return nil, err
	}
	return &op.Result, nil
}

// findScore returns a new replay of a player's log, and the entry that has an id, or nil.
func (h *Host) findScore(ctx context.Context, b *Board, ref ScoreRef) (*ledger.Replay, *LogEntry, error) {
	if err := cmp.Or(CheckKeepsAll(b), input.CheckPlayer("player", ref.Player), input.CheckID("id", ref.ID)); err != nil {
		return nil, nil, err
	}
	shard := h.Shard(b, b.ShardOf(ref.Player))
	answers, err := shard.Read(ctx, ledger.IDQueries(ref.Player, ref.ID)...)
	if err != nil {
		return nil, nil, err
	}
	position, ok := ledger.FindID(ref.Player, ref.ID, ref.Own, answers)
	if !ok {
		return nil, nil, nil
	}
	logs, entries, err := readEntries(ctx, shard, []ledger.Ref{{Player: ref.Player, Position: position}})
	switch {
	case err != nil || entries[0] == nil || !entries[0].HasID(ref.ID):
		return nil, nil, err
	case entries[0].Match != "":
		return nil, nil, fault.PartOfMatch.New("this score is part of match %.64q; strike the whole match with DELETE …/matches/{id}", entries[0].Match)
	}
	return ledger.NewReplay(b, logs[0], h.now()), entries[0], CheckOwner(ctx, "score", entries[0].Key)
}

// rewrite stores a replay that changes one score, and returns the player's row.
func (h *Host) rewrite(ctx context.Context, b *Board, replay *ledger.Replay, id string) (*Result, error) {
	if err := feed(ctx, h.Shard(b, b.ShardOf(replay.Log.Player)), replay); err != nil {
		return nil, err
	}
	ops := stepsOf(replay)
	last := ops[len(ops)-1]
	last.Wants = ScoreAndRank
	err := h.DoAll(ctx, b, ops...)
	for _, op := range ops {
		err = cmp.Or(err, op.Err)
	}
	if err != nil {
		return nil, err
	}
	last.Result.ID, last.Result.Final = id, finalPeriods(replay)
	return &last.Result, nil
}

// StrikeMatch strikes, in one commit, the scores that have a Match, on a board of one shard. It returns
// the rows of those players who have not been erased. Found is false if there has been no such match.
func (h *Host) StrikeMatch(ctx context.Context, b *Board, id string) (rows []Result, found bool, err error) {
	if err = cmp.Or(CheckKeepsAll(b), input.CheckID("id", id)); err != nil {
		return nil, false, err
	}
	err = whileLogChanges(func() error {
		answers, err := h.Shard(b, 0).Read(ctx, ledger.MatchQuery(id))
		if err == nil {
			found = answers[0].Value != ""
			rows, err = h.strikeTogether(ctx, b, ledger.Refs(answers[0]), id)
		}
		return err
	})
	return rows, found, err
}

func (h *Host) strikeTogether(ctx context.Context, b *Board, refs []ledger.Ref, id string) ([]Result, error) {
	logs, entries, err := readEntries(ctx, h.Shard(b, 0), refs)
	if err != nil || len(refs) == 0 {
		return nil, err
	}
	players, replays := make([]string, len(refs)), make([]*ledger.Replay, len(refs))
	for i, entry := range entries {
		if entry == nil || entry.Match != id { // the player has just been erased
			return nil, ledger.ErrLogChanged
		}
		if err = CheckOwner(ctx, "match", entry.Key); err != nil {
			return nil, err
		}
		players[i], replays[i] = entry.Player, ledger.NewReplay(b, logs[i], h.now())
		replays[i].Strike(entry)
	}
	if err = feed(ctx, h.Shard(b, 0), replays...); err != nil {
		return nil, err
	}
	steps, cells := make([][]*PlayerOp, len(replays)), 0
	for i, replay := range replays {
		steps[i] = stepsOf(replay)
		cells += steps[i][0].cells
	}
	rows, err := h.DoTogether(ctx, b, players, cells, func(txs []*PlayerTx) (err error) {
		for i, p := range txs {
			for _, step := range steps[i] {
				err = cmp.Or(err, step.Run(p))
			}
		}
		return err
	})
	for i := range rows {
		rows[i].Final = finalPeriods(replays[i])
	}
	return rows, err
}

// StrikeImport strikes some of the scores in a shard whose Import is id, frees their ids, and takes them off the
// board's list. Call it until it reports done. It is safe to repeat. Struck counts the scores that were not struck yet.
func (h *Host) StrikeImport(ctx context.Context, b *Board, shard int, id string) (struck int, done bool, err error) {
	if err = CheckKeepsAll(b); err != nil {
		return 0, false, err
	}
	answers, err := h.Shard(b, shard).Read(ctx, store.Query{Op: store.Range, Table: ledger.ImportIndex(id), Limit: playersAtOnce})
	if err != nil || len(answers[0].Rows) == 0 {
		return 0, err == nil, err
	}
	live := map[ledger.Ref]bool{}
	plan := visitFirst(ctx, h.Shard(b, shard), func(replay *ledger.Replay, e *LogEntry) {
		if replay.StrikeImported(e, id) {
			live[ledger.Ref{Player: e.Player, Position: e.Position()}] = true
		}
	})
	err = h.replayPlayers(ctx, b, shard, playersOf(answers[0].Rows), plan, errorOfOp)
	return len(live), false, err
}
