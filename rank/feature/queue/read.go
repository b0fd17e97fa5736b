package queue

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rankcast/rankcast/rank/internal/wait"
)

// saveDelay is how long a node waits for the next delivery, with which it would save the checkpoint anyway.
const saveDelay = 100 * time.Millisecond

// A delivery is what a source delivered at once, with its messages decoded.
type delivery struct {
	batches []Batch
	items   []*item
}

// read counts messages until ctx ends or something fails. It fetches and decodes the next delivery while it counts one.
func (c *consumer) read(ctx context.Context, p *progress) error {
	group, running := errgroup.WithContext(ctx)
	deliveries, start := make(chan delivery), maps.Clone(p.cursors)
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
	group.Go(func() error { return p.follow(running, deliveries) })
	err := group.Wait()

	uncancelled := context.WithoutCancel(ctx)
	if p.save(uncancelled, nil) == nil && ctx.Err() != nil { // if the save fails, some messages are read again
		_ = c.resign(uncancelled) // if this fails, another node takes over a little later
	}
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
			c.report(cmp.Or(err, c.standingFailure()))
		}
	}
	return ctx.Err()
}

// progress is how far a node has read, which may be ahead of the stored checkpoint.
type progress struct {
	consumer *consumer
	cursors  Cursors
	stored   checkpoint // as this node last saved it
}

func (p *progress) isSaved() bool { return maps.Equal(p.cursors, p.stored.Cursors) }

// follow handles deliveries, and saves the checkpoint soon after each. It finishes one that it has begun even if ctx ends.
func (p *progress) follow(ctx context.Context, deliveries <-chan delivery) (err error) {
	uncancelled := context.WithoutCancel(ctx)
	for err == nil && ctx.Err() == nil {
		var due <-chan time.Time
		if !p.isSaved() {
			due = time.After(saveDelay)
		}
		select {
		case d := <-deliveries:
			err = p.handle(uncancelled, d)
		case <-due:
			err = p.save(uncancelled, nil)
		case <-ctx.Done():
		}
	}
	return errors.Join(err, ctx.Err())
}

// handle takes each step only once the one before is durable, and each is safe to repeat. A refusal stays in its shard until it
// is listed, so a node that reads the message again after a crash lists it.
func (p *progress) handle(ctx context.Context, d delivery) error {
	c := p.consumer
	if err := p.save(ctx, d.items); err != nil {
		return err
	}
	p.stored.skipDiscarded(d.items)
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
		p.cursors[b.Partition] = b.End
	}
	if len(rejects) > 0 {
		return p.save(ctx, nil)
	}
	return nil
}

// checkEnd makes sure that the source reaches the positions by which messages were skipped.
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
		if b.Lost > 0 && b.End.Position.After(p.stored.Furthest[b.Partition]) {
			c.feature.host.Log().Error("messages were deleted from a queue before they were read", "queue", c.Name, "partition", b.Partition, "messages", b.Lost)
			rejects = append(rejects, c.rejectOfLoss(b))
		}
	}
	for _, it := range d.items {
		if it.refusal != nil && (it.refusedIn != nil || it.Position.After(p.stored.Furthest[it.partition])) {
			rejects = append(rejects, c.rejectOf(it))
		}
	}
	return rejects
}

// save stores the cursors, and that the next items are about to be counted. It returns errReplaced if another node has taken over.
//
// It saves even then, unless that node has moved the cursors. Otherwise nodes that are
// slow over a delivery could take it from each other again and again.
func (p *progress) save(ctx context.Context, next []*item) error {
	if p.isSaved() && len(next) == 0 {
		return nil
	}
	stored, err := p.consumer.editCheckpoint(ctx, func(cp *checkpoint) error {
		if !maps.Equal(cp.Cursors, p.stored.Cursors) {
			return errReplaced
		}
		cp.advance(p.cursors)
		cp.begin(next)
		return nil
	})
	if err != nil {
		return err
	}
	if p.stored = stored; stored.Reader != p.consumer.node {
		return errReplaced
	}
	return nil
}
