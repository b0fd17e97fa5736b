package feed

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// Append adds an event to a board's log, unless one with the same key was added to the board's
// current standings in the last 30 days. So a task may repeat the call: it appends, and only then saves
// that it has. Like a task's other errors, rank.ErrContended means that it must try again.
//
// The function data returns what is encoded as the event's "data". Any object in it whose "player" is a string
// is about that player: once they are erased it has a null "player", and no "name" or "meta". Read the players
// inside data, from a source that an erase changes before its After hooks. Then an erase that overlaps the call reaches the event.
func (f *Feature) Append(ctx context.Context, b *rank.Board, t Type, key string, data func() (any, error)) error {
	if !slices.Contains(Types(), t) {
		return rank.CodeInternal.New("%q is not a type of event", t)
	}
	key = b.Generation + "/" + string(t) + "/" + key
	erasures, answers, err := f.begin(ctx, b, store.Query{Op: store.Get, Table: keys, ID: key})
	if err != nil || answers[0].Value != "" {
		return err
	}
	value, err := data()
	if err != nil {
		return err
	}
	text, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		return err
	}
	return f.host.Lasting(b).Update(ctx, f.op(func(l *logTx) error {
		if l.Get(keys, key) != "" {
			return nil
		}
		l.Put(keys, key, store.IntKey(l.now.UnixMilli()))
		stored, players, mentioned := l.anonymize(text)
		l.append(t, stored, mentioned...)
		if slices.ContainsFunc(players, l.erasedSince(erasures)) {
			return rank.ErrContended
		}
		return nil
	}))
}
