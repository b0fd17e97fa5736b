package names

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// indexName is the feature's key in BoardRecord.Indexes.
	indexName = "names"

	// fillTask adds to a shard's index the players who were there before it was turned on.
	fillTask = "index-names"
)

var (
	// words has a row for each word of each player's searchText, in the player's shard. All have one key, so they are in
	// order of ID. An ID is the text from that word on, the text before it, and the player, with a zero byte between them.
	// The table also has aliases, which no search reaches: see wordIDs.
	words   = rank.FeatureTable(store.Table{Name: "names", Kind: store.Plain})
	wordKey = store.IntKey(0)

	// progress has one record: filled, or the table that fillTask is scanning, the byte 0xff, and the scan's cursor.
	progress = rank.FeatureTable(store.Table{Name: "names/progress"})
)

const progressID, filled = "fill", "filled"

// wordIDs returns the IDs of a player's rows in words. There is at least one.
//
// Resolve finds a player by the lookupText of their name or id. Often that is the text of their first word's row, or
// is the id of their profile. Where it is neither, they get a row for it, called an alias.
func wordIDs(player, name string) (ids []string) {
	shown := cmp.Or(name, player)
	text := searchText(shown)
	for _, start := range wordStarts(text) {
		ids = append(ids, wordID(text[start:], text[:start], player))
	}
	if alias := lookupText(shown); alias != text || text == "" {
		ids = append(ids, wordID("", alias, player))
	}
	if name == "" {
		return ids
	}
	if alias := lookupText(player); alias != player {
		ids = append(ids, wordID("", alias, player))
	}
	return ids
}

func wordID(from, before, player string) string { return from + "\x00" + before + "\x00" + player }

// firstWord returns a query for the first row of a player who has no name.
func firstWord(player string) store.Query {
	return store.Query{Op: store.Get, Table: words, ID: wordIDs(player, "")[0]}
}

func parseWordID(id string) candidate {
	from, rest, _ := strings.Cut(id, "\x00")
	before, player, _ := strings.Cut(rest, "\x00")
	return candidate{before + from, player}
}

// putWords adds a player's rows or, with an empty key, deletes them. It reports whether that is a change.
func putWords(tx *rank.Tx, player, name, key string) (changed bool) {
	for _, id := range wordIDs(player, name) {
		changed = tx.Put(words, id, key) || changed
	}
	return changed
}

// hasIndex is false again after a reset or a replace, because those start a new generation.
func hasIndex(b *rank.Board) bool { return b.Indexes[indexName] == b.Generation }

// keepsIndex is false on an op's blank run, in which every player looks new.
func keepsIndex(p *rank.PlayerTx) bool { return hasIndex(p.Board) && !p.IsBlank() }

func onRowChange(p *rank.PlayerTx, change rank.RowChange) {
	if change.From == "" && change.Slot.Segment == "" && keepsIndex(p) {
		putWords(p.Tx, p.ID, p.Profile().Name, wordKey)
	}
}

// onScore covers the scores that give no visible row.
func onScore(p *rank.PlayerTx) {
	if keepsIndex(p) && (p.State.Hidden || p.Row(p.Board.Windows[0].Current(p.Now)) == "") {
		putWords(p.Tx, p.ID, p.Profile().Name, wordKey)
	}
}

func onRename(p *rank.PlayerTx, before string) {
	if keepsIndex(p) {
		putWords(p.Tx, p.ID, before, "")
		putWords(p.Tx, p.ID, p.Profile().Name, wordKey)
	}
}

func onForget(p *rank.PlayerTx) bool {
	return hasIndex(p.Board) && putWords(p.Tx, p.ID, p.Profile().Name, "")
}

// playerTables has the list of players cover the index where it may be all that is left of a player
// without a name, whose rows have expired. An all-time window has every such player already.
func playerTables(b *rank.Board) []rank.PlayerTable {
	if !hasIndex(b) || slices.ContainsFunc(b.Windows, func(w *rank.Window) bool { return w.Kind == rank.AllTime }) {
		return nil
	}
	first := func(player string) (store.Query, func(store.Answer) string) {
		query := firstWord(player)
		return query, func(answer store.Answer) string {
			if answer.Value == "" {
				return ""
			}
			return query.ID
		}
	}
	return []rank.PlayerTable{{Table: words, Owner: func(id string) string { return parseWordID(id).player }, First: first}}
}

var errHasIndex = errors.New("the board has its index already")

// turnOn makes every later write keep the index up, and schedules fillTask. It raises the board's
// revision, so the task sees every write that did not.
func (f *Feature) turnOn(ctx context.Context, b *rank.Board) (*rank.Board, error) {
	next, err := f.host.Amend(ctx, b.Name, func(record *rank.BoardRecord) (func(*rank.Tx) error, error) {
		if record.Indexes[indexName] == record.Generation {
			return nil, errHasIndex
		}
		indexes := map[string]string{}
		maps.Copy(indexes, record.Indexes)
		indexes[indexName], record.Indexes = record.Generation, indexes
		return func(catalog *rank.Tx) error {
			rank.ScheduleInShards(catalog, b, fillTask, "")
			return nil
		}, nil
	})
	if errors.Is(err, errHasIndex) || err == nil && next.Generation != b.Generation {
		return nil, store.ErrStale // so that WithBoard loads the board again
	}
	return next, err
}

// fill is the handler of fillTask. Each step indexes the players of one read of a scan.
func (f *Feature) fill(ctx context.Context, task rank.Task) (next time.Time, _ error) {
	if !hasIndex(task.Board) {
		return next, nil
	}
	shard := f.host.Shard(task.Board, task.Shard)
	answers, err := shard.Read(ctx, store.Query{Op: store.Get, Table: progress, ID: progressID})
	if err != nil || answers[0].Value == filled {
		return next, err
	}
	before := answers[0].Value
	after, err := f.fillFrom(ctx, task, before)
	if err != nil {
		return next, err
	}
	return f.host.Now(), shard.Update(ctx, func(tx *rank.Tx) error {
		if tx.Get(progress, progressID) != before {
			return rank.ErrContended
		}
		tx.Put(progress, progressID, after)
		return nil
	})
}

// fillFrom takes a step from one record of progress, and returns the next.
func (f *Feature) fillFrom(ctx context.Context, task rank.Task, record string) (string, error) {
	tables, err := f.host.PlayerTables(ctx, task.Board, task.Shard)
	if err != nil {
		return "", err
	}
	name, cursor, _ := strings.Cut(record, "\xff")
	i, exists := slices.BinarySearchFunc(tables, name, func(t store.Table, name string) int { return strings.Compare(t.Name, name) })
	if i == len(tables) {
		return filled, nil
	}
	if !exists {
		cursor = ""
	}
	shard := f.host.Shard(task.Board, task.Shard)
	players, cursor, err := scan(ctx, shard, tables[i], cursor)
	if err == nil && i > 0 {
		players, err = f.unindexed(ctx, shard, players)
	}
	if err != nil {
		return "", err
	}
	ops := make([]*rank.PlayerOp, len(players))
	for j, player := range players {
		ops[j] = &rank.PlayerOp{Player: player, Run: func(p *rank.PlayerTx) error {
			if name := p.Profile().Name; p.Get(tables[i], player) != "" { // they may have been erased since the scan
				putWords(p.Tx, player, name, wordKey)
			}
			return nil
		}}
	}
	if name = tables[i].Name; cursor == "" {
		name += "\x00" // just after this table
	}
	return name + "\xff" + cursor, f.host.DoAll(ctx, task.Board, ops...)
}

// unindexed returns those of some players who are not yet in the index, given that all who have a profile with a name are.
func (f *Feature) unindexed(ctx context.Context, shard rank.Shard, players []string) (missing []string, _ error) {
	names, err := f.host.Names(ctx, shard, players...)
	var unnamed []string
	var queries []store.Query
	for i, name := range names {
		if name == "" {
			unnamed, queries = append(unnamed, players[i]), append(queries, firstWord(players[i]))
		}
	}
	if err != nil || unnamed == nil {
		return nil, err
	}
	answers, err := shard.Read(ctx, queries...)
	for i, answer := range answers {
		if answer.Value == "" {
			missing = append(missing, unnamed[i])
		}
	}
	return missing, err
}
