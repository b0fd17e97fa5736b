package standings

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
)

const (
	// A read of up to fewRows rows, such as a top page or a rank, bypasses the limiter.
	fewRows = 200

	// A read of over manyRows rows waits in a queue of its own, so that it cannot delay smaller ones.
	manyRows = 4000

	// maxQueued is how many requests may wait in one queue of a board, and maxWait is how long each may wait.
	maxQueued = 2000
	maxWait   = 10 * time.Second
)

var errQueueFull = fault.Overloaded.New("too many large reads of this board are waiting, such as by tag, area or a long list of players; try again")

// A limiter bounds how many rows are being read at once. That bounds the memory of reads, and their share
// of the store's queues. Reads run in the order in which they came. One board gets only a part of the
// node's limit, so its reads cannot delay those of other boards for long.
type limiter struct {
	least, perBoard int // the fewest rows that a read counts as, and the most for one board
	node            *semaphore.Weighted

	mu     sync.Mutex
	boards map[string]*queue // by id, while they have requests
}

type queue struct {
	*limiter
	id       string
	board    *semaphore.Weighted
	requests int
}

func newLimiter(least, perBoard, boards int) *limiter {
	return &limiter{least: least, perBoard: perBoard, node: semaphore.NewWeighted(int64(boards * perBoard)), boards: map[string]*queue{}}
}

// join counts a request in its board's queue, until it calls leave.
func (l *limiter) join(b *board.Board) (*queue, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	q := l.boards[b.ID]
	if q == nil {
		q = &queue{limiter: l, id: b.ID, board: semaphore.NewWeighted(int64(l.perBoard))}
		l.boards[b.ID] = q
	}
	if q.requests == maxQueued {
		return nil, errQueueFull
	}
	q.requests++
	return q, nil
}

func (q *queue) leave() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.requests--; q.requests == 0 {
		delete(q.boards, q.id)
	}
}

// run calls work once the board and the node have room for so many rows.
func (q *queue) run(ctx context.Context, rows int, work func() error) error {
	weight := int64(min(max(rows, q.least), q.perBoard))
	waiting, cancel := context.WithTimeout(ctx, maxWait)
	defer cancel()
	for _, room := range [...]*semaphore.Weighted{q.board, q.node} {
		if room.Acquire(waiting, weight) != nil {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			return errQueueFull
		}
		defer room.Release(weight)
	}
	return work()
}

func (r *Reader) limiterFor(rows int) *limiter {
	if rows > manyRows {
		return r.large
	}
	return r.medium
}

// limited runs work that reads about so many rows, once the limiter has room for it.
func (t *reading) limited(rows int, work func() error) error {
	if rows <= fewRows {
		return work()
	}
	q, err := t.reader.limiterFor(rows).join(t.board)
	if err != nil {
		return err
	}
	defer q.leave()
	return q.run(t.ctx, rows, work)
}
