package feed

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// Groups let another feature have a board's groups announced in place of its default window. A group
// has a name that no other on the board has, in any shard or period, and its players are in one shard.
type Groups struct {
	// Enabled reports whether a board has groups. It is called for each score, so it must be fast.
	Enabled func(*rank.Board) bool

	// Places reads a group's visible rows, best first, down to at least the given rank. It returns no rows
	// for a group that does not exist, or whose period has ended.
	Places func(ctx context.Context, b *rank.Board, shard int, group string, maxRank int) (Places, error)
}

// AnnounceGroups sets the source of groups. Call it before the engine is used.
func (f *Feature) AnnounceGroups(groups Groups) { f.groups = groups }

func (f *Feature) hasGroups(b *rank.Board) bool {
	return f.groups.Enabled != nil && f.groups.Enabled(b)
}

const (
	// groupsTask announces the groups of a shard that have changed.
	groupsTask = "feed-groups"

	groupsPerStep = 32
	takenID       = "taken"
	rulesID       = "rules"
)

var (
	// changedGroups, in each shard, has when each changed group is to be announced. A step moves some to the one
	// record of takenGroups before it reads them, so that a change during the step marks its group again.
	changedGroups = rank.FeatureTable(store.Table{Name: "feed/changed", Kind: store.Plain})
	takenGroups   = rank.FeatureTable(store.Table{Name: "feed/taken"})

	// groupsDue, in the lasting shard, has when to look again at each group that has announced rows.
	groupsDue = store.Table{Name: "feed/due", Kind: store.Plain}
)

// GroupChanged has a group announced within a second. Call it in each op that changes the
// visible rows of a group. It does nothing on a board that has no "announce".
func GroupChanged(p *rank.PlayerTx, group string) {
	if Announces(p.Board) && p.Get(changedGroups, group) == "" {
		due := nextSecond(p.Now)
		p.Put(changedGroups, group, store.IntKey(due.UnixMilli()))
		p.Schedule(groupsTask, "", due)
	}
}

// firstGroups is a query for the start of changedGroups or groupsDue.
func firstGroups(table store.Table) store.Query {
	return store.Query{Op: store.Range, Table: table, Limit: groupsPerStep}
}

// splitDue returns the rows that are due, and when to look again: now if there are any.
func splitDue(rows []store.Row, now time.Time) (due []store.Row, next time.Time) {
	due = slices.DeleteFunc(slices.Clone(rows), func(row store.Row) bool { return store.KeyInt(row.Key) > now.UnixMilli() })
	switch {
	case len(due) > 0:
		return due, now
	case len(rows) > 0 && store.KeyInt(rows[0].Key) != never:
		return nil, time.UnixMilli(store.KeyInt(rows[0].Key))
	default:
		return nil, time.Time{}
	}
}

// announceChangedGroups is the handler of groupsTask.
func (f *Feature) announceChangedGroups(ctx context.Context, task rank.Task) (next time.Time, err error) {
	var record string
	shard := f.host.Shard(task.Board, task.Shard)
	err = shard.Update(ctx, func(tx *rank.Tx) (err error) {
		record, next, err = takeGroups(tx, task.Shard, f.host.Now())
		return err
	})
	if err != nil || record == "" {
		return next, err
	}
	var groups []table
	if err = decode(record, &groups); err == nil && Announces(task.Board) {
		err = f.announceGroups(ctx, task.Board, groups)
	}
	if err != nil {
		return next, err
	}
	return f.host.Now(), shard.Update(ctx, func(tx *rank.Tx) error {
		if tx.Get(takenGroups, takenID) == record {
			tx.Put(takenGroups, takenID, "")
		}
		return nil
	})
}

// takeGroups returns the record of the groups that a step is to announce. If there is none, it returns when there will be.
func takeGroups(tx *rank.Tx, shard int, now time.Time) (record string, next time.Time, _ error) {
	due, next := splitDue(tx.Ask(firstGroups(changedGroups)).Rows, now)
	if record = tx.Get(takenGroups, takenID); record != "" || len(due) == 0 {
		return record, next, nil
	}
	var groups []table
	for _, row := range due {
		groups = append(groups, table{row.ID, shard})
		tx.Put(changedGroups, row.ID, "")
	}
	record, err := encode(groups)
	tx.Put(takenGroups, takenID, record)
	return record, next, err
}

// announceGroups announces groups at once, so that they share reads and commits.
func (f *Feature) announceGroups(ctx context.Context, b *rank.Board, groups []table) error {
	var all errgroup.Group
	maxRank := *announceSetting.Of(b)
	for _, t := range groups {
		all.Go(func() error {
			_, err := f.announceTable(ctx, b, t, func() (Places, error) {
				if !f.hasGroups(b) || t.Shard >= b.Shards {
					return Places{}, nil
				}
				places, err := f.groups.Places(ctx, b, t.Shard, t.Group, maxRank)
				places.Rows = slices.DeleteFunc(places.Rows, func(p Place) bool { return p.Rank > maxRank })
				return places, err
			})
			return err
		})
	}
	return all.Wait()
}

// never is the key in groupsDue of a group that does not end.
const never = store.MaxPlain

func (l *logTx) scheduleGroup(id string, until time.Time) {
	if until.IsZero() {
		l.Put(groupsDue, id, store.IntKey(never))
		return
	}
	l.Put(groupsDue, id, store.IntKey(until.UnixMilli()))
	l.Schedule(announceTask, "", until)
}

// announceDueGroups looks again at some of the groups whose time is up, and returns when to go on.
func (f *Feature) announceDueGroups(ctx context.Context, b *rank.Board) (time.Time, error) {
	query := firstGroups(groupsDue)
	query.With = announcements.Name
	answers, err := f.host.Lasting(b).Read(ctx, query, store.Query{Op: store.Get, Table: singletons, ID: rulesID})
	if err != nil || len(answers[0].Rows) == 0 {
		return time.Time{}, err
	}
	if rules := fmt.Sprintln(b.Generation, b.WindowIDs, *announceSetting.Of(b), f.hasGroups(b)); answers[1].Value != rules {
		return f.host.Now(), f.host.Lasting(b).Update(ctx, func(tx *rank.Tx) error {
			makeGroupsDue(tx, rules)
			return nil
		})
	}
	due, next := splitDue(answers[0].Rows, f.host.Now())
	groups := make([]table, len(due))
	for i, row := range due {
		var state announced
		if err := decode(row.Record, &state); err != nil {
			return next, err
		}
		groups[i] = state.Table
	}
	return next, f.announceGroups(ctx, b, groups)
}

// makeGroupsDue makes some groups due, because they were announced under other rules or
// standings. With the last of them it saves the rules.
func makeGroupsDue(tx *rank.Tx, rules string) {
	const limit = 300
	rows := tx.Ask(store.Query{Op: store.Range, Table: groupsDue, Key: store.IntKey(1), Limit: limit}).Rows
	for _, row := range rows {
		if tx.Get(groupsDue, row.ID) != "" {
			tx.Put(groupsDue, row.ID, store.IntKey(0))
		}
	}
	if len(rows) < limit {
		tx.Put(singletons, rulesID, rules)
	}
}
