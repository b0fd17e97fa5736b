// Package audit keeps a log of who changed what, for 90 days.
//
// An entry is written before its change is made, so no crash can leave a change without one. It is removed if the
// change is refused. The log has a shard of its own, so it outlives boards, and neither its size
// nor its writes burden them. An erase takes the player's id out of it.
package audit

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// Retention is how long an entry is kept.
const Retention = 90 * 24 * time.Hour

// An Entry is one change.
type Entry struct {
	At     time.Time `json:"at"`
	Key    Nullable  `json:"key"` // empty for a player's token
	Action string    `json:"action"`
	Board  Nullable  `json:"board"`
	Player Nullable  `json:"player"`

	// Details say more of what was changed, such as the id of a score. An erase clears them with Player.
	Details map[string]string `json:"details,omitempty"`

	// Unconfirmed says that the call failed in a way that may have left all or part of the change.
	Unconfirmed bool `json:"unconfirmed,omitzero"`
}

// A Nullable is text that is null in JSON when it is empty.
type Nullable string

// MarshalJSON implements json.Marshaler.
func (n Nullable) MarshalJSON() ([]byte, error) {
	if n == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(n))
}

// A Feature adds the log to an engine. Its methods are safe for concurrent use.
type Feature struct {
	host  *rank.Host
	shard rank.Shard
}

// New returns a feature for [rank.Engine.Use].
func New() *Feature { return &Feature{} }

// Register implements [rank.Feature].
func (f *Feature) Register(h *rank.Host) {
	f.host, f.shard = h, h.OwnShard("audit")
	h.HandleTask(expiryTask, f.expire)
	h.OnExport(rank.Exporter{Name: "audit", Read: f.exportPlayer})
	h.OnErase(rank.Eraser{After: func(ctx context.Context, b *rank.Board, player string) error {
		return f.Forget(ctx, player, rank.Patterns{b.Name})
	}})
}

// An ID is an entry's number in the log. They rise from 1.
type ID int64

var errFirstEntry = errors.New("the log's first entry needs the expiry task")

// Record appends an entry, and dates it. Call it before making the change. Set frees for a change
// that deletes something, so that a store whose memory is full still takes the entry.
func (f *Feature) Record(ctx context.Context, e Entry, frees bool) (id ID, err error) {
	if err = cmp.Or(rank.CheckName("the board's name", cmp.Or(string(e.Board), "-")), rank.CheckPlayer("player", cmp.Or(string(e.Player), "-"))); err != nil {
		return 0, err
	}
	shard, expiryStarted := f.shard, false
	if frees {
		shard = shard.For(store.Upkeep)
	}
	add := func(tx *rank.Tx) error {
		e.At, id = f.host.Now().UTC().Truncate(time.Millisecond), parseID(tx.Get(counters, lastID))+1
		if id == 1 && !expiryStarted {
			return errFirstEntry
		}
		tx.Put(counters, lastID, id.String())
		setCells(tx.Insert, id, &e, true)
		return nil
	}
	if err = update(ctx, shard, 1, add); errors.Is(err, errFirstEntry) {
		if err = f.startExpiry(ctx); err == nil {
			expiryStarted = true
			err = update(ctx, shard, 1, add)
		}
	}
	if err != nil {
		return 0, err
	}
	return id, nil
}

// Cancel removes the entry of a call that turned out to change nothing.
func (f *Feature) Cancel(ctx context.Context, id ID) error {
	return f.edit(ctx, store.Upkeep, []ID{id}, remove)
}

// MarkUnconfirmed sets an entry's Unconfirmed.
func (f *Feature) MarkUnconfirmed(ctx context.Context, id ID) error {
	return f.edit(ctx, store.Upkeep, []ID{id}, func(e *Entry) bool {
		e.Unconfirmed = true
		return true
	})
}

// A Filter says which page of the log to read.
type Filter struct {
	Board string // if set, only this board's entries; it need not exist
	After string // the Next of an earlier page
	Limit int
}

// A Page is some entries, newest first. The last page has no Next.
type Page struct {
	Entries []Entry `json:"entries"`
	Next    string  `json:"next,omitzero"`
}

// Read returns a page of the log.
func (f *Feature) Read(ctx context.Context, filter Filter) (*Page, error) {
	err := cmp.Or(rank.CheckName("board", cmp.Or(filter.Board, "-")), rank.CheckRange("limit", filter.Limit, 1, rank.MaxLimit))
	if err != nil {
		return nil, err
	}
	query := store.Query{Op: store.Range, Table: byBoard(filter.Board), Limit: filter.Limit + 1, With: entries.Name}
	if filter.After != "" {
		after := parseID(filter.After)
		if after < 1 || after > store.MaxPlain {
			return nil, rank.CodeInvalid.New("after must be the next of an earlier page of the audit log")
		}
		query.Key, query.ID = after.key(), after.String()
	}
	answers, err := f.shard.Read(ctx, query)
	if err != nil {
		return nil, err
	}
	page, rows := &Page{}, answers[0].Rows
	if len(rows) > filter.Limit {
		rows, page.Next = rows[:filter.Limit], rows[filter.Limit-1].ID
	}
	for _, row := range rows {
		page.Entries = append(page.Entries, decode(row.Record))
	}
	return page, nil
}

func (id ID) String() string { return strconv.FormatInt(int64(id), 10) }

// key sorts the newest entry first.
func (id ID) key() string { return store.IntKey(-int64(id)) }

// parseID returns 0 for what is not a number.
func parseID(text string) ID {
	n, _ := strconv.ParseInt(text, 10, 64)
	return ID(n)
}
