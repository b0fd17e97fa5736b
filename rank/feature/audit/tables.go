package audit

import (
	"context"
	"crypto/sha256"
	"encoding/hex"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

var (
	entries  = store.Table{Name: "audit/entries"} // by ID
	counters = store.Table{Name: "audit/counters"}

	// byPlayer has a row PLAYER/BOARD/ID for each entry that names a player. All have the same key, which leaves them in that order.
	byPlayer    = store.Table{Name: "audit/players", Kind: store.Plain}
	byPlayerKey = store.IntKey(0)
)

const lastID = "last"

const (
	cellsOfEntry = 4

	// entriesAtOnce is how many entries one commit changes. It is odd, as an Around query needs.
	entriesAtOnce = 99
)

// byBoard returns the table that orders a board's entries, or with no name all entries.
func byBoard(name string) store.Table {
	return store.Table{Name: "audit/order/" + name, Kind: store.Plain}
}

// playerPrefix starts a player's rows in byPlayer. It is a hash, because an id may itself contain a slash.
func playerPrefix(player string) string {
	sum := sha256.Sum256([]byte(player))
	return hex.EncodeToString(sum[:12]) + "/"
}

// setCells passes set each cell of an entry: with its value if the entry is present, or else with none.
func setCells(set func(table store.Table, id, value string), id ID, e *Entry, present bool) {
	var record, orderKey, playerKey string
	if present {
		text, _ := json.Marshal(e, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)) // it has only text and a time
		record, orderKey, playerKey = string(text), id.key(), byPlayerKey
	}
	set(entries, id.String(), record)
	set(byBoard(""), id.String(), orderKey)
	if e.Board != "" {
		set(byBoard(string(e.Board)), id.String(), orderKey)
	}
	if e.Player != "" {
		set(byPlayer, playerPrefix(string(e.Player))+string(e.Board)+"/"+id.String(), playerKey)
	}
}

func decode(record string) (e Entry) {
	_ = json.Unmarshal([]byte(record), &e) // setCells wrote it
	return e
}

// update runs an op that changes up to count entries. The count limits how many such ops share a batch.
func update(ctx context.Context, shard rank.Shard, count int, run func(*rank.Tx) error) error {
	op := &rank.Op{Run: run, Cells: count * cellsOfEntry}
	if err := shard.Write(ctx, op); err != nil {
		return err
	}
	return op.Err
}

// remove is the change by which edit removes an entry.
func remove(*Entry) (keep bool) { return false }

// edit changes, in one commit, those of some entries that exist. It removes each for which change returns false.
func (f *Feature) edit(ctx context.Context, purpose store.Purpose, ids []ID, change func(*Entry) (keep bool)) error {
	return update(ctx, f.shard.For(purpose), len(ids), func(tx *rank.Tx) error {
		put := func(table store.Table, id, value string) { tx.Put(table, id, value) }
		for _, id := range ids {
			if record := tx.Get(entries, id.String()); record != "" {
				e := decode(record)
				setCells(put, id, &e, false)
				setCells(put, id, &e, change(&e))
			}
		}
		return nil
	})
}
