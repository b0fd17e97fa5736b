package queue

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/wait"
)

const (
	// pollEvery is how often a node compares a queue with its checkpoint, and how long it waits after a failure.
	pollEvery = time.Second

	// maxStalls is for how many polls messages may wait, with no progress, before another node takes over.
	maxStalls = 3

	// sourceTimeout is how long a source has to say what its backlog is.
	sourceTimeout = 10 * time.Second

	// repeatLogEvery is how often a failure that goes on is logged again.
	repeatLogEvery = time.Minute
)

var errReplaced = errors.New("another node is reading the queue")

// A consumer is one node's work on one queue. The node that started last reads the queue, and the others stand by.
// That is only to save work, as it does no harm if several read at once. So it needs no lease, and an idle queue causes no write.
type consumer struct {
	Queue
	feature   *Feature
	node      string
	pollEvery time.Duration

	hasRead bool       // this node has taken over at least once
	polled  checkpoint // as the last poll found it
	stalls  int        // polls in a row that found a backlog and no progress
	holder  string     // a board that was last found to have a position in the queue

	// Why this node last failed to read, and where.
	readFailure error
	failedAt    Cursors

	mu       sync.Mutex // guards what follows
	backlog  int64
	failure  error
	loggedAt time.Time
}

func (c *consumer) run(ctx context.Context) {
	ctx = rank.WithoutStaleReads(ctx) // a copy of the store could lack a board, whose messages would then be refused
	for {
		err := c.readOrStandBy(ctx)
		if errors.Is(err, ErrChanged) {
			err = c.startAfreshIfSafe(ctx, err)
		}
		if ctx.Err() != nil {
			return
		}
		if errors.Is(err, errReplaced) {
			continue
		}
		if c.report(err); !wait.For(ctx, c.pollEvery) {
			return
		}
	}
}

// readOrStandBy polls once. If it is this node's turn, it then reads the queue until something fails.
func (c *consumer) readOrStandBy(ctx context.Context) error {
	if err := c.poll(ctx); err != nil {
		return err
	}
	if reader := c.polled.Reader; c.hasRead && reader != "" && reader != c.node && c.stalls < maxStalls {
		return c.standingFailure()
	}
	cp, err := c.editCheckpoint(ctx, func(cp *checkpoint) error {
		if cp.Reader = c.node; c.Replay && !c.hasRead {
			cp.rewind()
		}
		return nil
	})
	if err != nil {
		return err
	}
	if !c.hasRead || c.polled.Reader != c.node {
		c.feature.host.Log().Info("this node is reading a queue", "queue", c.Name)
	}
	c.hasRead = true
	p := &progress{consumer: c, stored: cp, cursors: maps.Clone(cp.Cursors)}
	if err = c.read(ctx, p); !errors.Is(err, errReplaced) {
		c.readFailure, c.failedAt = err, p.cursors
	}
	return err
}

// standingFailure returns why this node last failed to read, until the queue has got past that place.
// Otherwise a queue would look well during each new try, on this node or another.
func (c *consumer) standingFailure() error {
	if c.status().Backlog == 0 || !maps.Equal(c.polled.Cursors, c.failedAt) {
		c.readFailure = nil
	}
	return c.readFailure
}

// resign leaves the queue to the other nodes.
func (c *consumer) resign(ctx context.Context) error {
	_, err := c.editCheckpoint(ctx, func(cp *checkpoint) error {
		if cp.Reader == c.node {
			cp.Reader = ""
		}
		return nil
	})
	return err
}

// poll loads the checkpoint and measures the backlog. While the store is out of reach, it measures from the last checkpoint.
func (c *consumer) poll(ctx context.Context) error {
	cp, storeErr := c.loadCheckpoint(ctx)
	if storeErr != nil {
		if cp = c.polled; cp.Cursors == nil {
			return storeErr
		}
	}
	backlog, err := c.measure(ctx, cp.Cursors)
	hasMoved := cp.Reader != c.polled.Reader || !maps.Equal(cp.Cursors, c.polled.Cursors)
	if c.stalls++; backlog == 0 || hasMoved || storeErr != nil {
		c.stalls = 0
	}
	if c.polled = cp; err == nil {
		c.mu.Lock()
		c.backlog = backlog
		c.mu.Unlock()
	}
	if storeErr != nil {
		return storeErr
	}
	return err
}

func (c *consumer) measure(ctx context.Context, after Cursors) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, sourceTimeout)
	defer cancel()
	return c.Source.Backlog(ctx, after)
}

// startAfreshIfSafe drops the checkpoint of a queue that has changed. If a board still has a position in the queue, that
// board would skip the new messages. It then keeps the checkpoint, and returns the cause with the board's name.
func (c *consumer) startAfreshIfSafe(ctx context.Context, cause error) (err error) {
	if c.holder, err = c.findHolder(ctx, c.holder); err != nil {
		return errors.Join(cause, err)
	}
	if c.holder != "" {
		return fmt.Errorf("%w. It is stopped, because board %q has counted its earlier messages. To read it as a new queue, add name=… to its URL", cause, c.holder)
	}
	c.feature.host.Log().Warn("a queue has changed, and no board has scores from it, so it is read from its start", "queue", c.Name, "cause", cause)
	_, err = c.editCheckpoint(ctx, func(cp *checkpoint) error {
		*cp = checkpoint{Reader: c.node}
		return nil
	})
	return err
}

func (c *consumer) status() Status {
	c.mu.Lock()
	defer c.mu.Unlock()
	return Status{c.Name, c.backlog, c.failure}
}

// report sets the queue's status. It logs when that changes, and now and then while a failure lasts.
func (c *consumer) report(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	log := c.feature.host.Log()
	switch {
	case err == nil && c.failure != nil:
		log.Info("a queue can be read again", "queue", c.Name)
	case err != nil && (c.failure == nil || errors.Is(err, ErrChanged) != errors.Is(c.failure, ErrChanged) || time.Since(c.loggedAt) > repeatLogEvery):
		log.Error("cannot count a queue's messages; they wait in the queue", "queue", c.Name, "error", err)
		c.loggedAt = time.Now()
	}
	c.failure = err
}
