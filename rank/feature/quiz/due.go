package quiz

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/wait"
	"github.com/rankcast/rankcast/rank/store"
)

// due lists the rounds of all boards that some node must close, by when, in Unix
// milliseconds. A row that outlives its round is removed when its time comes.
var due = store.Table{Name: "questions-due", Kind: store.Plain}

const (
	// poll is no longer than the shortest countdown, so every node knows of one before it ends.
	poll    = time.Second
	minPoll = 10 * time.Millisecond

	// lease is how long a close is left to the node that began it.
	lease = 5 * time.Second

	dueAtOnce = 100
)

func (d *draft) dueID(q *question) string { return d.record.Name + "/" + q.ID + "/" + q.Round.ID }

func (d *draft) schedule(q *question, at time.Time) {
	d.put(due, d.dueID(q), store.IntKey(at.UnixMilli()))
}

func (d *draft) unschedule(q *question) { d.put(due, d.dueID(q), "") }

// Run closes the questions whose countdown has ended, and finishes the closes
// that a node has left, until ctx ends. While there are none it makes one read a second.
func (m *Master) Run(ctx context.Context) {
	var group sync.WaitGroup
	defer group.Wait()
	for pause := poll; wait.For(ctx, pause); {
		var rounds []string
		rounds, pause = m.claim(ctx)
		for _, id := range rounds {
			group.Go(func() {
				if err := m.attend(ctx, id); err != nil && ctx.Err() == nil {
					m.log.WarnContext(ctx, "closing a question stopped, and will be resumed", "round", id, "error", err)
				}
			})
		}
	}
}

// claim takes a lease on the rounds that are due, and says when to look again.
// If the store is away it takes none: requests report that already.
func (m *Master) claim(ctx context.Context) (rounds []string, pause time.Duration) {
	answers, _, err := m.host.Catalog().ReadOrStale(ctx, store.Query{Op: store.Range, Table: due, Limit: dueAtOnce})
	if err != nil {
		return nil, poll
	}
	now, rows, pause := m.host.Now(), answers[0].Rows, poll
	for i, row := range rows {
		if left := time.UnixMilli(store.KeyInt(row.Key)).Sub(now); left > 0 {
			rows, pause = rows[:i], min(max(left, minPoll), poll)
			break
		}
	}
	if len(rows) == 0 {
		return nil, pause
	}
	err = m.host.Catalog().Update(ctx, func(tx *rank.Tx) error {
		rounds = nil
		for _, row := range rows {
			if tx.Get(due, row.ID) == row.Key {
				tx.Put(due, row.ID, store.IntKey(now.Add(lease).UnixMilli()))
				rounds = append(rounds, row.ID)
			}
		}
		return nil
	})
	if err != nil {
		return nil, poll
	}
	return rounds, minPoll // more may be due than one read holds
}

// attend closes a round, or forgets one that a delete or a reset has ended.
func (m *Master) attend(ctx context.Context, id string) error {
	parts := strings.Split(id, "/") // written by dueID
	_, err := m.close(ctx, parts[0], parts[1], parts[2])
	if !rank.HasCode(err, rank.CodeNoBoard, CodeNoQuestion, rank.CodeClosed, rank.CodeInvalid) {
		return err
	}
	return m.host.Catalog().Update(ctx, func(tx *rank.Tx) error {
		tx.Put(due, id, "")
		return nil
	})
}
