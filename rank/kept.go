package rank

import (
	"context"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/store"
)

// A LogEntry is a score, a correction or a removal from a segment, as a board with HistoryAll keeps it.
type LogEntry = ledger.Entry

// The limits of a player on a board with HistoryAll.
const (
	MaxScores   = ledger.MaxScores
	MaxOwnBytes = ledger.MaxOwnBytes
)

// chunksAtOnce is how many chunks of logs one call to the store reads.
const chunksAtOnce = 200

// CheckKeepsAll refuses if a board does not keep every score.
func CheckKeepsAll(b *Board) error {
	if !b.KeepsAll() {
		return fault.HistoryRequired.New(`this call needs a board with "history":"all", which a board can be given only while it has no scores`)
	}
	return nil
}

// OnKeep has hook called inside the op that counts a score on a board with HistoryAll, just before the score is kept.
// The hook may set its own name in the entry's Fields, and must change nothing else of the entry. An edit keeps the Fields.
func (h *Host) OnKeep(hook func(*PlayerTx, *LogEntry)) {
	h.ledger.OnKeep = append(h.ledger.OnKeep, hook)
}

// OnRewrite has hook called inside each op that strikes, edits or restores an entry. Before is nil for a restore. A feature
// that derives something from scores can schedule a task here, which reads them again with EachEntry. It cannot call Add.
func (h *Host) OnRewrite(hook func(p *PlayerTx, before, after *LogEntry)) {
	h.ledger.OnRewrite = append(h.ledger.OnRewrite, hook)
}

// EachEntry calls visit with each of a player's entries that is not struck, oldest first. The entry is valid only
// during the call. A long log takes several reads, so a strike or an edit meanwhile may be missed.
func (h *Host) EachEntry(ctx context.Context, b *Board, player string, visit func(*LogEntry)) error {
	shard := h.Shard(b, b.ShardOf(player))
	logs, err := readLogs(ctx, shard, player)
	if err != nil {
		return err
	}
	return eachEntry(ctx, shard, logs, func(_ int, e *LogEntry) {
		if !e.Struck {
			visit(e)
		}
	})
}

func logQuery(player string) store.Query {
	return store.Query{Op: store.Get, Table: board.Logs, ID: player}
}

// readLogs reads the heads of some players' logs.
func readLogs(ctx context.Context, shard Shard, players ...string) ([]ledger.Log, error) {
	queries := make([]store.Query, len(players))
	for i, player := range players {
		queries[i] = logQuery(player)
	}
	answers, err := shard.Read(ctx, queries...)
	if err != nil {
		return nil, err
	}
	logs := make([]ledger.Log, len(players))
	for i, player := range players {
		logs[i] = ledger.ParseLog(player, answers[i].Value)
	}
	return logs, nil
}

// eachEntry calls visit with every entry of some logs, each log's oldest first, and with the index of its log.
func eachEntry(ctx context.Context, shard Shard, logs []ledger.Log, visit func(log int, e *LogEntry)) error {
	type chunkOfLog struct{ log, chunk int }
	var waiting []chunkOfLog
	var queries []store.Query
	flush := func() error {
		if len(queries) == 0 {
			return nil
		}
		answers, err := shard.Read(ctx, queries...)
		for i, answer := range answers {
			for e := range logs[waiting[i].log].Entries(waiting[i].chunk, answer.Value) {
				visit(waiting[i].log, e)
			}
		}
		waiting, queries = waiting[:0], nil
		return err
	}
	for i := range logs {
		for chunk, last := logs[i].Chunks(); chunk < last; chunk++ {
			waiting, queries = append(waiting, chunkOfLog{i, chunk}), append(queries, ledger.ChunkQuery(logs[i].Player, chunk))
			if len(queries) < chunksAtOnce {
				continue
			}
			if err := flush(); err != nil {
				return err
			}
		}
	}
	if err := flush(); err != nil {
		return err
	}
	for i := range logs {
		_, last := logs[i].Chunks()
		for e := range logs[i].Entries(last, "") {
			visit(i, e)
		}
	}
	return nil
}

// readEntries returns, for each ref, the head of its log and then its entry, which is nil if there is none.
// The heads are read first, so an entry that has left its head by then is found in its chunk.
func readEntries(ctx context.Context, shard Shard, refs []ledger.Ref) ([]ledger.Log, []*LogEntry, error) {
	var queries []store.Query
	at := map[store.Query]int{}
	ask := func(query store.Query) {
		if _, asked := at[query]; !asked {
			at[query], queries = len(queries), append(queries, query)
		}
	}
	chunkQuery := func(ref ledger.Ref) store.Query { return ledger.ChunkQuery(ref.Player, ledger.ChunkOf(ref.Position)) }
	for _, ref := range refs {
		ask(logQuery(ref.Player))
	}
	for _, ref := range refs {
		ask(chunkQuery(ref))
	}
	answers, err := shard.Read(ctx, queries...)
	if err != nil {
		return nil, nil, err
	}
	logs, entries := make([]ledger.Log, len(refs)), make([]*LogEntry, len(refs))
	for i, ref := range refs {
		logs[i] = ledger.ParseLog(ref.Player, answers[at[logQuery(ref.Player)]].Value)
		entries[i] = logs[i].EntryAt(ref.Position, answers[at[chunkQuery(ref)]].Value)
	}
	return logs, entries, nil
}

// logEraser deletes an erased player's log.
func (h *Host) logEraser() Eraser {
	return Eraser{
		Before: func(ctx context.Context, b *Board, player string) (found bool, err error) {
			for more := b.KeepsAll(); more && err == nil; {
				err = h.Do(ctx, b, &PlayerOp{Player: player, cells: MaxLimit, Run: func(p *PlayerTx) error {
					more = ledger.EraseChunks(p)
					return nil
				}})
			}
			return false, err // the head is left, so the last op finds it
		},
		With: func(p *PlayerTx) (found bool, _ error) {
			if !p.Board.KeepsAll() {
				return false, nil
			}
			found, done := ledger.EraseLog(p)
			if !done {
				return false, ErrPlayerChanged
			}
			return found, nil
		},
	}
}
