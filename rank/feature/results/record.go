package results

import (
	"context"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/feed"
	"github.com/rankcast/rankcast/rank/store"
)

// The kinds of task. The key of the first two is a window's ID.
const (
	sealedTask = "results-sealed" // in a shard that was sealed, schedules recordTask in the first shard
	recordTask = "results"
	expiryTask = "results-expiry"
)

// topInEvent is how many results a period.final event has.
const topInEvent = 10

// A job is the recording of one period, as far as it has got.
type job struct {
	Period int64  `json:"period"`
	Header header `json:"header"`

	// Left names the lists that are not finished. The other fields are the cursor in the first.
	Left    []string `json:"left"`
	After   string   `json:"after,omitzero"`
	MinRank int      `json:"min_rank,omitzero"`
	At      position `json:"at,omitzero"`
}

// A recorder takes one step of recordTask. Its commits expect the progress that it read, so no step is taken twice.
type recorder struct {
	*Feature
	window          *rank.Window
	mark, jobRecord string
}

func (f *Feature) wakeRecorder(ctx context.Context, task rank.Task) (never time.Time, _ error) {
	return never, f.host.Shard(task.Board, 0).For(store.Upkeep).Update(ctx, func(tx *rank.Tx) error {
		tx.Schedule(recordTask, task.Key, f.host.Now())
		return nil
	})
}

func (f *Feature) record(ctx context.Context, task rank.Task) (next time.Time, err error) {
	w := windowByID(task.Board.Windows, task.Key)
	if w == nil || task.Shard != 0 || !w.HasSeal() || !w.CanBeFinal() {
		return next, nil
	}
	answers, err := f.host.Shard(w.Board, 0).Read(ctx, get(progress(w), markID), get(progress(w), jobID))
	if err != nil {
		return next, err
	}
	if _, known := historyOf(w); !known { // a new revision notes which periods were final before the upgrade
		_, err = f.host.Amend(ctx, w.Board.Name, func(*rank.BoardRecord) (func(*rank.Tx) error, error) { return nil, nil })
		return f.host.Now(), err
	}
	r := &recorder{f, w, answers[0].Value, answers[1].Value}
	if r.jobRecord == "" {
		return r.begin(ctx)
	}
	var j job
	if err = json.Unmarshal([]byte(r.jobRecord), &j); err != nil {
		return next, err
	}
	now, rec := f.host.Now(), &recording{f, j.Header, rank.Slot{Window: w, Period: j.Period}}
	switch {
	case j.Period < w.Oldest(now):
		return now, r.save(ctx, nil, nil)
	case len(j.Left) > 0:
		return r.fill(ctx, rec, &j)
	case parseMark(r.mark) <= j.Period:
		return now, r.publish(ctx, rec, &j)
	}
	if err = rec.announce(ctx); err != nil {
		return next, err
	}
	return now, r.save(ctx, nil, nil)
}

// save stores a job, or deletes it if it is nil. It also runs more, unless that is nil, in the same commit.
func (r *recorder) save(ctx context.Context, j *job, more func(*rank.Tx)) (err error) {
	var record []byte
	if j != nil {
		if record, err = json.Marshal(j); err != nil {
			return err
		}
	}
	table := progress(r.window)
	return r.host.Shard(r.window.Board, 0).For(store.Upkeep).Update(ctx, func(tx *rank.Tx) error {
		mark, saved := tx.Get(table, markID), tx.Get(table, jobID)
		if tx.Put(table, jobID, string(record)); more != nil {
			more(tx)
		}
		if mark != r.mark || saved != r.jobRecord {
			return rank.ErrContended
		}
		return nil
	})
}

// begin starts a job for the next final period that has rows. If there is none, it lets moderators change all final periods.
func (r *recorder) begin(ctx context.Context) (next time.Time, _ error) {
	w, now := r.window, r.host.Now()
	final, err := r.host.Seal(ctx, w)
	if err != nil {
		return next, err
	}
	past, _ := historyOf(w)
	slot, found, err := r.host.FirstPeriod(ctx, w, max(parseMark(r.mark), past.Gone, w.Oldest(now)))
	if err != nil {
		return next, err
	}
	if found && slot.Period < final {
		j, err := r.newJob(ctx, slot)
		if err != nil {
			return next, err
		}
		return now, r.save(ctx, j, nil)
	}
	if found && w.Grace != nil { // a period that has only carried rows schedules no seal
		if next = w.FinalAt(slot.Period); !next.After(now) {
			next = now.Add(settleDelay)
		}
	}
	// The first shard goes first. Otherwise a player could be shown in a period that the next run would then record.
	if err = r.save(ctx, nil, func(tx *rank.Tx) { r.thaw(tx, final) }); err != nil {
		return next, err
	}
	return next, r.thawOthers(ctx, final)
}

// thaw raises a shard's mark, which lets moderators change the periods before it.
func (r *recorder) thaw(tx *rank.Tx, before int64) {
	table := progress(r.window)
	if parseMark(tx.Get(table, markID)) < before {
		if tx.Put(table, markID, store.IntKey(before)); r.window.Keep != nil {
			tx.Schedule(expiryTask, "", r.host.Now())
		}
	}
}

func (r *recorder) thawOthers(ctx context.Context, before int64) error {
	return rank.EachShard(r.window.Board, func(shard int) error {
		if shard == 0 {
			return nil
		}
		return r.host.Shard(r.window.Board, shard).For(store.Upkeep).Update(ctx, func(tx *rank.Tx) error {
			r.thaw(tx, before)
			return nil
		})
	})
}

// publish makes the results readable. It thaws the other shards first, so that whoever has read the results is not refused.
func (r *recorder) publish(ctx context.Context, rec *recording, j *job) error {
	record, err := json.Marshal(j.Header)
	if err == nil {
		err = r.thawOthers(ctx, j.Period+1)
	}
	if err != nil {
		return err
	}
	return r.save(ctx, j, func(tx *rank.Tx) {
		tx.Put(headers(rec.slot), setID, j.Header.Lists[playersSet].Set)
		tx.Put(headers(rec.slot), headerID, string(record))
		r.thaw(tx, j.Period+1)
	})
}

// A finalEvent is the data of a period.final event.
type finalEvent struct {
	Board  string   `json:"board"`
	Window string   `json:"window"`
	Period string   `json:"period,omitzero"`
	Total  int      `json:"total"`
	Top    []Result `json:"top"`
}

func (r *recording) announce(ctx context.Context) error {
	slot, players := r.slot, r.Lists[playersSet]
	if past, _ := historyOf(slot.Window); slot.Period < past.Quiet {
		return nil
	}
	return r.feed.Append(ctx, slot.Board, feed.PeriodFinal, periodPrefix(slot), func() (any, error) {
		top, _, err := r.page(ctx, players, position{}, topInEvent)
		if err == nil {
			err = r.addProfiles(ctx, slot.Board, top)
		}
		return finalEvent{slot.Board.Name, slot.Name, slot.Label(), players.Rows, top}, err
	})
}
