package rank

import (
	"cmp"
	"context"
	"encoding/base64"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// entriesAtOnce is the most rows that one read takes from a shard's time index.
	entriesAtOnce = 400

	// listSteps bounds the reads for one page, which may therefore be short if many scores are struck.
	listSteps = 25
)

var errBadAfter = fault.Invalid.New("after must be the next of an earlier page of the same list")

// A KeptScore is a LogEntry with what the board now knows of its player.
type KeptScore struct {
	LogEntry
	board.Profile
	Hidden bool `json:"hidden,omitzero"`
	Locks       // only in a backup
}

// A ScoreFilter says which page of kept scores to list.
type ScoreFilter struct {
	After  string // the Next of an earlier page
	Limit  int
	Struck bool // list struck scores too
}

// A ScoreList is a page of a board's kept scores. The last page has no Next.
type ScoreList struct {
	Scores []KeptScore `json:"scores"`
	Next   string      `json:"next,omitzero"`
}

// Scores lists the scores, corrections and removals of a board with HistoryAll, newest received first.
func (e *Engine) Scores(ctx context.Context, name string, filter ScoreFilter) (*ScoreList, error) {
	limit, start := pageLimit(filter.Limit), store.Row{Key: store.IntKey(store.MaxPlain), ID: "-"}
	if filter.After != "" {
		text, err := base64.RawURLEncoding.DecodeString(filter.After)
		if err != nil || len(text) <= store.IntKeyLen || store.KeyInt(string(text)) < 0 || store.KeyInt(string(text)) > store.MaxPlain {
			return nil, errBadAfter
		}
		start = store.Row{Key: string(text[:store.IntKeyLen]), ID: string(text[store.IntKeyLen:])}
	}
	return WithBoard(ctx, e.host, name, func(b *Board) (*ScoreList, error) {
		list, after := &ScoreList{}, start
		if err := CheckKeepsAll(b); err != nil {
			return nil, err
		}
		for range listSteps {
			scores, last, err := e.host.nextScores(ctx, b, after, max(limit+1, listLimit), true)
			if err != nil {
				return nil, err
			}
			for _, score := range scores {
				if !score.IsListed(filter.Struck) {
					continue
				}
				if len(list.Scores) == limit {
					list.Next = scoreCursor(after)
					return list, nil
				}
				after, score.LogEntry, score.Locks = score.IndexRow(), forClients(score.LogEntry), Locks{}
				list.Scores = append(list.Scores, score)
			}
			if after = last; last.ID == "" {
				return list, nil
			}
		}
		list.Next = scoreCursor(after)
		return list, nil
	})
}

func scoreCursor(row store.Row) string {
	return base64.RawURLEncoding.EncodeToString([]byte(row.Key + row.ID))
}

// forClients returns an entry as lists show it, with times in milliseconds.
func forClients(e LogEntry) LogEntry {
	e = e.Named()
	e.Received, e.At = e.Received.Truncate(time.Millisecond), e.At.Truncate(time.Millisecond)
	return e
}

// EachScore calls visit with all that a board with HistoryAll keeps, oldest received first, until it fails. That includes
// struck scores, and times are exact, so Draft.Restore can make the same board of them. What changes meanwhile may be missed.
func (e *Engine) EachScore(ctx context.Context, name string, visit func(*KeptScore) error) error {
	if visit == nil {
		return CodeInvalid.New("EachScore needs a function to call")
	}
	var after store.Row
	var generation string
	for {
		var scores []KeptScore
		err := e.host.WithBoard(ctx, name, func(b *Board) (err error) {
			if after.ID != "" && b.Generation != generation {
				return fault.Overloaded.New("the board was reset or replaced while its scores were read; try again")
			}
			var last store.Row
			if generation, err = b.Generation, CheckKeepsAll(b); err == nil {
				scores, last, err = e.host.nextScores(ctx, b, after, entriesAtOnce, false)
			}
			if err == nil {
				after = last
			}
			return err
		})
		for i := 0; err == nil && i < len(scores); i++ {
			err = visit(&scores[i])
		}
		if err != nil || after.ID == "" {
			return err
		}
	}
}

// nextScores returns about limit scores that come after a row of the time index, merged over the
// shards. It also returns the row to go on from, which is empty at the end.
func (h *Host) nextScores(ctx context.Context, b *Board, after store.Row, limit int, newestFirst bool) (scores []KeptScore, last store.Row, _ error) {
	const margin = 8 // shards are not quite even
	order, each := store.Row.Compare, min(limit/b.Shards+margin, entriesAtOnce)
	if newestFirst {
		order = func(r, s store.Row) int { return s.Compare(r) }
	}
	rows, found := make([][]store.Row, b.Shards), make([][]KeptScore, b.Shards)
	err := EachShard(b, func(shard int) (err error) {
		if rows[shard], err = readIndex(ctx, h.Shard(b, shard), after, each, newestFirst); err == nil {
			found[shard], err = readScores(ctx, h.Shard(b, shard), rows[shard])
		}
		return err
	})
	if err != nil {
		return nil, last, err
	}
	for _, some := range rows { // past the last row of a shard that has more, the merge would have gaps
		if len(some) == each && (last.ID == "" || order(some[each-1], last) < 0) {
			last = some[each-1]
		}
	}
	scores = slices.DeleteFunc(slices.Concat(found...), func(s KeptScore) bool { return last.ID != "" && order(s.IndexRow(), last) > 0 })
	slices.SortFunc(scores, func(s, t KeptScore) int { return order(s.IndexRow(), t.IndexRow()) })
	return scores, last, nil
}

// readIndex returns the rows of a shard's time index that follow one, forwards or backwards.
func readIndex(ctx context.Context, shard Shard, after store.Row, limit int, backwards bool) ([]store.Row, error) {
	query := store.Query{Op: store.Range, Table: ledger.TimeIndex, Key: after.Key, ID: after.ID, Limit: limit}
	if backwards { // a Range only goes forwards
		query.Op, query.Limit = store.Around, 2*(limit+1)+1
	}
	answers, err := shard.Read(ctx, query)
	if err != nil {
		return nil, err
	}
	rows := answers[0].Rows
	if backwards {
		rows = slices.DeleteFunc(rows, func(row store.Row) bool { return row.Compare(after) >= 0 })
		slices.Reverse(rows)
	}
	return rows[:min(limit, len(rows))], nil
}

// readScores returns the scores of some rows of a shard's time index, but for those that have just been erased.
func readScores(ctx context.Context, shard Shard, rows []store.Row) (scores []KeptScore, _ error) {
	if len(rows) == 0 {
		return nil, nil
	}
	refs, queries := make([]ledger.Ref, len(rows)), make([]store.Query, 0, 2*len(rows))
	for i, row := range rows {
		refs[i] = ledger.RefOf(row)
		queries = append(queries, store.Query{Op: store.Get, Table: board.Profiles, ID: refs[i].Player}, store.Query{Op: store.Get, Table: board.States, ID: refs[i].Player})
	}
	_, entries, err := readEntries(ctx, shard, refs)
	if err != nil {
		return nil, err
	}
	players, err := shard.Read(ctx, queries...)
	if err != nil {
		return nil, err
	}
	for i, e := range entries {
		if e != nil && e.IndexRow() == rows[i] && e.IsListed(true) {
			scores = append(scores, keptScore(e.Named(), playerFields{board.ParseState(players[2*i+1].Value), board.ParseProfile(players[2*i].Value)}))
		}
	}
	return scores, nil
}

// A HistoryPage is a page of a player's scores and corrections, newest first, as JSON objects. The last page has no Next.
type HistoryPage struct {
	History []jsontext.Value `json:"history"`
	Next    string           `json:"next,omitzero"`
}

// HistoryPage reads a player's history. Only a board with HistoryAll has more than one page.
func (e *Engine) HistoryPage(ctx context.Context, name, player string, filter ScoreFilter) (*HistoryPage, error) {
	return WithBoard(ctx, e.host, name, func(b *Board) (*HistoryPage, error) {
		switch {
		case b.History == 0:
			return nil, fault.Invalid.New("the board keeps no history; set history to the number of scores to keep for each player")
		case b.KeepsAll():
			return e.host.keptHistory(ctx, b, player, filter)
		case filter.After != "":
			return nil, errBadAfter
		}
		record, err := e.host.standings.Cell(ctx, b, ledger.Histories, player)
		return &HistoryPage{History: ledger.ParseHistory(record, min(b.History.Recent(), pageLimit(filter.Limit)))}, err
	})
}

func (h *Host) keptHistory(ctx context.Context, b *Board, player string, filter ScoreFilter) (*HistoryPage, error) {
	before, err := strconv.Atoi(cmp.Or(filter.After, strconv.Itoa(math.MaxInt32))) // a position
	if err != nil || before < 0 {
		return nil, errBadAfter
	}
	record, err := h.standings.Cell(ctx, b, board.Logs, player)
	if err != nil {
		return nil, err
	}
	page, log, limit := &HistoryPage{}, ledger.ParseLog(player, record), pageLimit(filter.Limit)
	first, last := log.Chunks()
	// Each read is twice as long as the last, as many entries in a row may be struck.
	for end, chunks := min(last, ledger.ChunkOf(before))+1, limit/8+2; end > first; chunks *= 2 {
		chunks = min(chunks, chunksAtOnce)
		from := max(first, end-chunks)
		entries, err := readChunks(ctx, h.Shard(b, b.ShardOf(player)), &log, from, end)
		if err != nil {
			return nil, err
		}
		for _, e := range slices.Backward(entries) {
			if e.Position() >= before || !e.IsListed(filter.Struck) {
				continue
			}
			if len(page.History) == limit {
				page.Next = strconv.Itoa(before)
				return page, nil
			}
			e.Key, before = "", e.Position()                                 // the player may read their history, but not the names of keys
			text, _ := json.Marshal(forClients(e), json.Deterministic(true)) // its text and numbers have been checked
			page.History = append(page.History, text)
		}
		end = from
	}
	return page, nil
}

// readChunks returns the entries of a log's chunks, from one up to but not including another.
func readChunks(ctx context.Context, shard Shard, log *ledger.Log, from, end int) (entries []LogEntry, _ error) {
	var queries []store.Query
	for chunk := from; chunk < end; chunk++ {
		queries = append(queries, ledger.ChunkQuery(log.Player, chunk))
	}
	answers, err := shard.Read(ctx, queries...)
	for i, answer := range answers {
		for e := range log.Entries(from+i, answer.Value) {
			entries = append(entries, *e)
		}
	}
	return entries, err
}
