package feed

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

const defaultLimit = 100

// A Page is a part of a board's log, oldest first.
type Page struct {
	Events []Event `json:"events"`

	// Missed is how many events between the cursor and Next were dropped before this read.
	Missed int64 `json:"missed,omitzero"`

	// Next is the cursor for the following read, even if there is nothing more yet.
	Next string `json:"next"`
}

// Read returns up to limit events that follow a cursor, which is a page's Next, an event's ID, or "" for the start of the log.
func (f *Feature) Read(ctx context.Context, board, after string, limit int) (*Page, error) {
	limit = min(cmp.Or(max(limit, 0), defaultLimit), rank.MaxLimit)
	if _, err := f.host.LoadBoard(ctx, board); err != nil { // a missing log does not tell of a deleted board
		return nil, err
	}
	return rank.WithBoard(ctx, f.host, board, func(b *rank.Board) (*Page, error) {
		from, err := parseCursor(b, after)
		if err != nil {
			return nil, err
		}
		position := Position{}
		for _, t := range Types() {
			position[t] = Mark{Seq: from}
		}
		rows, h, err := f.rowsAfter(ctx, b, position, limit)
		if err != nil {
			return nil, err
		}
		to := h.Last
		if len(rows) == limit {
			to = store.KeyInt(rows[limit-1].Key)
		}
		if to < from {
			return nil, badCursor(after)
		}
		list, err := f.eventsOf(ctx, b, rows)
		return &Page{Events: list, Missed: to - from - int64(len(list)), Next: eventID(b, to)}, err
	})
}

// eventID names an event among those of all boards.
func eventID(b *rank.Board, seq int64) string {
	return "evt_" + b.ID + "_" + strconv.FormatInt(seq, 10)
}

func parseCursor(b *rank.Board, cursor string) (int64, error) {
	if cursor == "" {
		return 0, nil
	}
	seq, err := strconv.ParseInt(cursor[strings.LastIndexByte(cursor, '_')+1:], 10, 64)
	if err != nil || seq < 0 || seq > store.MaxPlain || cursor != eventID(b, seq) {
		return 0, badCursor(cursor)
	}
	return seq, nil
}

func badCursor(cursor string) error {
	return rank.CodeInvalid.New("after is %.64q, which is not from this board's feed; if the board was deleted and made again, leave after out", cursor)
}

// read is Shard.Read on the lasting shard, where a shard that does not exist is empty.
func (f *Feature) read(ctx context.Context, b *rank.Board, queries ...store.Query) ([]store.Answer, error) {
	answers, err := f.host.Lasting(b).Read(ctx, queries...)
	if errors.Is(err, store.ErrStale) {
		return make([]store.Answer, len(queries)), nil
	}
	return answers, err
}

var headQuery = store.Query{Op: store.Get, Table: singletons, ID: headID}

// rowsAfter returns the index rows of up to limit events that follow a position, and the head at that instant.
func (f *Feature) rowsAfter(ctx context.Context, b *rank.Board, position Position, limit int) (rows []store.Row, _ head, _ error) {
	queries := []store.Query{headQuery}
	for t, mark := range position {
		queries = append(queries, store.Query{Op: store.Range, Table: index(t), Key: store.IntKey(mark.Seq + 1), Limit: limit, With: events.Name})
	}
	answers, err := f.read(ctx, b, queries...)
	if err != nil {
		return nil, head{}, err
	}
	for _, answer := range answers[1:] {
		rows = append(rows, answer.Rows...)
	}
	slices.SortFunc(rows, store.Row.Compare)
	h, err := parseHead(answers[0].Value)
	return rows[:min(limit, len(rows))], h, err
}

// eventsOf turns rows of the indexes into events. It leaves out any that have been dropped
// since, because their players may have gone with them and would look erased.
func (f *Feature) eventsOf(ctx context.Context, b *rank.Board, rows []store.Row) (list []Event, _ error) {
	if len(rows) == 0 {
		return nil, nil
	}
	entries, persons := make([]entry, len(rows)), map[alias]person{}
	for i, row := range rows {
		if err := decode(row.Record, &entries[i]); err != nil {
			return nil, err
		}
		for _, a := range entries[i].Aliases {
			persons[a] = person{}
		}
	}
	if err := f.confirm(ctx, b, rows[len(rows)-1], entries[len(rows)-1]); err != nil {
		return nil, err
	}
	h, err := f.loadPersons(ctx, b, persons)
	if err != nil {
		return nil, err
	}
	for i, e := range entries {
		if e.Ordinal <= h.Dropped[e.Type] {
			continue
		}
		event, err := e.event(b, rows[i], persons)
		if err != nil {
			return nil, err
		}
		list = append(list, event)
	}
	return list, nil
}

// event turns an entry, with its row of an index, into an event. Anyone who is not among the persons is anonymous in it.
func (e *entry) event(b *rank.Board, row store.Row, persons map[alias]person) (Event, error) {
	data, err := restore(e.Data, persons)
	seq := store.KeyInt(row.Key)
	return Event{ID: eventID(b, seq), Type: e.Type, Timestamp: time.UnixMilli(e.At).UTC(), Data: data, mark: Mark{seq, e.Ordinal}}, err
}

// confirm returns once an event that was read is durable, and with it all earlier ones. A plain read may see an event
// that a crash then undoes. Its id would go to another event, which a consumer would take for a repeat.
func (f *Feature) confirm(ctx context.Context, b *rank.Board, row store.Row, e entry) error {
	return f.host.Lasting(b).For(store.Upkeep).Update(ctx, func(tx *rank.Tx) error {
		if tx.Get(events, row.ID) == row.Record {
			return nil
		}
		h, err := parseHead(tx.Get(singletons, headID))
		if err == nil && e.Ordinal > h.Dropped[e.Type] {
			return rank.ErrContended
		}
		return err
	})
}

// loadPersons fills in the person of each alias, and returns the head as it is afterwards.
func (f *Feature) loadPersons(ctx context.Context, b *rank.Board, persons map[alias]person) (head, error) {
	var queries []store.Query
	for a := range persons {
		queries = append(queries, store.Query{Op: store.Get, Table: people, ID: string(a)})
	}
	answers, err := f.host.Lasting(b).Read(ctx, append(queries, headQuery)...)
	if err != nil {
		return head{}, err
	}
	for i, query := range queries {
		var p person
		if err := decode(answers[i].Value, &p); err != nil {
			return head{}, err
		}
		persons[alias(query.ID)] = p
	}
	return parseHead(answers[len(queries)].Value)
}
