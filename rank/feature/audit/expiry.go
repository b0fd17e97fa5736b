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

// expire removes some of the entries that are older than Retention.
func (f *Feature) expire(ctx context.Context, _ rank.Task) (next time.Time, _ error) {
	oldest := store.Query{Op: store.Around, Table: byBoard(""), Key: ID(0).key(), ID: "0", Limit: entriesAtOnce, With: entries.Name}
	answers, err := f.host.Catalog().Read(ctx, oldest)
	if err != nil || len(answers[0].Rows) == 0 {
		return next, err
	}
	var expired []ID
	now := f.host.Now()
	next = now
	for _, row := range slices.Backward(answers[0].Rows) {
		if expires := decode(row.Record).At.Add(Retention); expires.After(now) {
			next = expires.Add(expiryDelay)
			break
		}
		expired = append(expired, parseID(row.ID))
	}
	return next, f.edit(ctx, store.Upkeep, expired, func(*Entry) bool { return false })
}
