package feed

import (
	"context"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// MaxAnnounced is the highest value of the setting "announce".
const MaxAnnounced = 100

// announceSetting is how many places have their changes announced.
var announceSetting = rank.Setting[*int]{Name: "announce", Check: func(places *int, _ *rank.Settings) error {
	if places == nil {
		return nil
	}
	return rank.CheckRange("announce", *places, 0, MaxAnnounced)
}}

// Announces reports whether a board has announcements on. It is called for each score, so it decodes nothing.
func Announces(b *rank.Board) bool {
	text := b.Features[announceSetting.Name]
	return text != nil && string(text) != "0" && !b.IsDraft()
}

// watchTask runs in a shard whose first places may have changed. It updates the shard's cutoff, and schedules announceTask.
const watchTask = "feed-watch"

// cutoffs has one record in each shard: the name of the announced table, a zero byte, and the key of the shard's first row
// past the announced places. A row below that cannot be announced, whatever the other shards hold. With no key, any row can.
var cutoffs = rank.FeatureTable(store.Table{Name: "feed/cutoff"})

const cutoffID = "cutoff"

// nextSecond is when a change is announced. All shards pick the same time, so their changes are merged.
func nextSecond(now time.Time) time.Time { return now.Truncate(time.Second).Add(time.Second) }

// cutoffIn returns the key in a record of cutoffs, or "" if the record is for another table.
func cutoffIn(record string, table store.Table) string {
	if name, key, _ := strings.Cut(record, "\x00"); name == table.Name {
		return key
	}
	return ""
}

// isWithin reports whether a key is at or above a cutoff.
func isWithin(key, cutoff string) bool { return key != "" && (cutoff == "" || key <= cutoff) }

// onRowChange schedules watchTask if a change reaches the shard's cutoff. Any other costs one look-up, which a batch shares.
func (f *Feature) onRowChange(p *rank.PlayerTx, change rank.RowChange) {
	slot := change.Slot
	if !Announces(p.Board) || slot.Segment != "" || slot.ID != p.Board.Windows[0].ID ||
		slot.Period < slot.Current(p.Now).Period || f.hasGroups(p.Board) {
		return
	}
	cutoff := cutoffIn(p.Get(cutoffs, cutoffID), slot.Rows(false))
	if !p.IsBlank() && (isWithin(change.From, cutoff) || isWithin(change.To, cutoff)) {
		p.Schedule(watchTask, "", nextSecond(p.Now))
	}
}

// onBoardChange has the places looked at again after a reset, a replace or a change of settings.
func onBoardChange(catalog *rank.Tx, before, after *rank.Board) {
	if before != nil && after != nil && Announces(after) {
		rank.ScheduleInShards(catalog, after, watchTask, "")
	}
}

// watch is the handler of watchTask.
func (f *Feature) watch(ctx context.Context, task rank.Task) (next time.Time, _ error) {
	b, shard := task.Board, f.host.Shard(task.Board, task.Shard)
	table, places := b.Windows[0].Current(f.host.Now()).Rows(false), 0
	if Announces(b) {
		places = *announceSetting.Of(b)
	}
	answers, err := shard.Read(ctx, // which also checks that the settings are current
		store.Query{Op: store.Get, Table: cutoffs, ID: cutoffID}, store.Query{Op: store.Range, Table: table, Skip: places, Limit: 1})
	if err != nil || places == 0 {
		return time.Time{}, err
	}
	old, cutoff := cutoffIn(answers[0].Value, table), ""
	if rows := answers[1].Rows; len(rows) > 0 {
		cutoff = rows[0].Key
	}
	if cutoff != old {
		err = shard.Update(ctx, func(tx *rank.Tx) error {
			tx.Put(cutoffs, cutoffID, table.Name+"\x00"+cutoff)
			return nil
		})
		// Rows may have changed between the read and the commit, so the task ends only once it finds the cutoff right.
		next = nextSecond(f.host.Now())
	}
	if err == nil {
		_, _, err = f.begin(ctx, b)
	}
	if err != nil {
		return next, err
	}
	return next, f.host.Lasting(b).Update(ctx, func(tx *rank.Tx) error {
		tx.Schedule(announceTask, "", f.host.Now())
		return nil
	})
}
