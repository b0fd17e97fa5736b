package audit

import (
	"context"
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	expiryTask = "audit-expiry"

	// expiryDelay lets the entries of a busy log expire together, and not each in a commit of its own.
	expiryDelay = time.Minute
)

// startExpiry schedules the task. That never ends, so only the log's first entry has to write to the catalog.
func (f *Feature) startExpiry(ctx context.Context) error {
	return f.host.Catalog().For(store.Upkeep).Update(ctx, func(tx *rank.Tx) error {
		tx.Schedule(expiryTask, "", f.host.Now().Add(Retention))
		return nil
	})
}

// expire removes some of the entries that are older than Retention.
func (f *Feature) expire(ctx context.Context, _ rank.Task) (time.Time, error) {
	now := f.host.Now()
	oldest := store.Query{Op: store.Around, Table: byBoard(""), Key: ID(0).key(), ID: "0", Limit: entriesAtOnce, With: entries.Name}
	answers, err := f.shard.Read(ctx, oldest)
	if err != nil || len(answers[0].Rows) == 0 {
		return now.Add(Retention), err
	}
	var expired []ID
	next := now
	for _, row := range slices.Backward(answers[0].Rows) {
		if expires := decode(row.Record).At.Add(Retention); expires.After(now) {
			next = expires.Add(expiryDelay)
			break
		}
		expired = append(expired, parseID(row.ID))
	}
	return next, f.edit(ctx, store.Upkeep, expired, remove)
}
