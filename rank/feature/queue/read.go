package queue

import (
	"context"
	"errors"
	"maps"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rankcast/rankcast/rank/internal/wait"
)

// saveEvery is the least time between two saves of a checkpoint, unless there are rejects.
const saveEvery = 100 * time.Millisecond

// A delivery is what a source delivered at once, with its messages decoded.
type delivery struct {
	batches []Batch
	items   []*item
}

// read counts the messages after a checkpoint, until ctx ends or something fails. It fetches and
// decodes the next delivery while it counts one. It moves the checkpoint's cursors.
func (c *consumer) read(ctx context.Context, cp checkpoint) error {
	group, running := errgroup.WithContext(ctx)
	deliveries, start := make(chan delivery), maps.Clone(cp.Cursors)
	group.Go(func() error {
		return c.Source.Read(running, start, func(batches []Batch) error {
			select {
			case deliveries <- delivery{batches, c.decodeAll(batches)}:
				return nil
			case <-running.Done():
				return running.Err()
			}
		})
	})
	group.Go(func() error { return c.watch(running) })

	p := &progress{consumer: c, checkpoint: cp}
	group.Go(func() error { return p.follow(running, deliveries) })
	err := group.Wait()

	if ctx.Err() != nil {
		p.Reader, p.unsaved = "", true
	}
	_ = p.save(context.WithoutCancel(ctx)) // if this fails, a few messages are read again
	return err
}

// watch polls while this node reads. It returns once the queue has changed or another node has taken over.
func (c *consumer) watch(ctx context.Context) error {
	for wait.For(ctx, c.pollEvery) {
		switch err := c.poll(ctx); {
		case ctx.Err() != nil:
		case errors.Is(err, ErrChanged):
			return err
		case c.polled.Reader != c.node && err == nil:
			return errReplaced
		default:
			c.report(err)
		}
	}
	return ctx.Err()
}

// progress is how far a node has read, which may be ahead of the stored checkpoint.
type progress struct {
	checkpoint
	consumer *consumer
	unsaved  bool
	savedAt  time.Time
}

// follow handles deliveries, and saves the checkpoint soon after each. It finishes one that it has begun even if ctx ends.
func (p *progress) follow(ctx context.Context, deliveries <-chan delivery) (err error) {
	uncancelled := context.WithoutCancel(ctx)
	for err == nil && ctx.Err() == nil {
		var due <-chan time.Time
		if p.unsaved {
			due = time.After(saveEvery - time.Since(p.savedAt))
		}
		select {
		case d := <-deliveries:
			err = p.handle(uncancelled, d)
		case <-due:
			err = p.save(uncancelled)
		case <-ctx.Done():
		}
	}
	return errors.Join(err, ctx.Err())
}

// handle takes each step only once the one before is durable, and each is safe to repeat. A refusal stays in its shard until it
// is listed, so a node that reads the message again after a crash lists it.
func (p *progress) handle(ctx context.Context, d delivery) error {
	c := p.consumer
	if err := c.count(ctx, d.items); err != nil {
		return err
	}
	if err := p.checkEnd(ctx, d); err != nil {
		return err
	}
	rejects := p.newRejects(d)
	if err := c.feature.list(ctx, rejects); err != nil {
		return err
	}
	if err := c.dropRefusals(ctx, d.items); err != nil {
		return err
	}
	for _, b := range d.batches {
		p.advance(b.Partition, b.End)
	}
	if p.unsaved = true; len(rejects) > 0 || time.Since(p.savedAt) >= saveEvery {
		return p.save(ctx)
	}
	return nil
}

// checkEnd makes sure that the source reaches the positions by which shards have skipped messages.
// The polls cannot, because a shard may be ahead of the checkpoint.
func (p *progress) checkEnd(ctx context.Context, d delivery) error {
	ahead := Cursors{}
	for _, it := range d.items {
		if it.skippedBy.After(ahead[it.partition].Position) {
			ahead[it.partition] = Cursor{Position: it.skippedBy}
		}
	}
	if len(ahead) == 0 {
		return nil
	}
	_, err := p.consumer.measure(ctx, ahead)
	return err
}

// newRejects returns a delivery's losses and refusals. It leaves out what an earlier reading has listed for the same reason.
func (p *progress) newRejects(d delivery) (rejects []storedReject) {
	c := p.consumer
	for _, b := range d.batches {
		if b.Lost > 0 && b.End.Position.After(p.Furthest[b.Partition]) {
			c.feature.host.Log().Error("messages were deleted from a queue before they were read", "queue", c.Name, "partition", b.Partition, "messages", b.Lost)
			rejects = append(rejects, c.rejectOfLoss(b))
		}
	}
	for _, it := range d.items {
		if it.refusal != nil && (it.refusedIn != nil || it.Position.After(p.Furthest[it.partition])) {
			rejects = append(rejects, c.rejectOf(it))
		}
	}
	return rejects
}

func (p *progress) save(ctx context.Context) error {
	if !p.unsaved {
		return nil
	}
	err := p.consumer.saveCheckpoint(ctx, p.checkpoint)
	p.unsaved, p.savedAt = err != nil, time.Now()
	return err
}
