package sqlstore

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/rankcast/rankcast/rank/internal/wait"
)

const (
	// tick is how often the background work is done.
	tick = time.Second

	// fullCheckpointInterval is how often even the smallest journal is checkpointed. It limits how long a
	// quiet shard's pages keep dropped tables and deleted cells.
	fullCheckpointInterval = 10 * time.Minute
)

var errDiverged = errors.New("the store's history is not the journal's")

// A journal is the part that Folder and Store have in common: the database, its group commit and its maintenance.
type journal struct {
	db     *DB
	queue  *groupCommit
	log    *slog.Logger
	limits limits
}

func newJournal(db *DB, l limits, log *slog.Logger) journal {
	return journal{db: db, queue: &groupCommit{db: db, log: log, leader: make(chan struct{}, 1)}, log: log, limits: l}
}

// DB returns the database that holds the journal.
func (j *journal) DB() *DB { return j.db }

// runMaintenance checkpoints, vacuums and retries failed saves, until ctx ends.
func (j *journal) runMaintenance(ctx context.Context) {
	lastFull, logDue := time.Now(), false
	j.repeat(ctx, "maintenance of the journal failed; trying again", func() error {
		full := time.Since(lastFull) >= fullCheckpointInterval
		if full {
			lastFull = time.Now()
		}
		// Maintenance goes on while saves fail, because it may free the space that they need.
		err := j.db.maintain(ctx, j.limits, full)
		vacuumed, failure := j.db.vacuumIfDue(ctx, time.Now())
		if err = errors.Join(err, failure); logDue || full || vacuumed {
			done, failure := j.db.truncateWAL(ctx)
			logDue, err = !done, errors.Join(err, failure)
		}
		return errors.Join(err, j.queue.sync(ctx))
	})
}

// repeat does work at every tick until ctx ends, and warns when it starts to fail.
func (j *journal) repeat(ctx context.Context, warning string, work func() error) {
	for failing := false; wait.For(ctx, tick); {
		err := work()
		if err != nil && !failing && ctx.Err() == nil {
			j.log.Warn(warning, "error", err)
		}
		failing = err != nil
	}
}
