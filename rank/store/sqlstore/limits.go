package sqlstore

import "time"

// limits pace the background work. Sizes are in bytes.
type limits struct {
	page          int // a page is split above this, and joined to the next below a quarter of it
	step          int // what one transaction reads or writes, and so how long a commit may wait
	minCheckpoint int // the least journal that is worth a fold
	maxCheckpoint int // the most journal that a fold takes into memory
	restRatio     int // how many times longer than a fold's step the pause after it is

	// These are for a journal that nodes share.
	retention    time.Duration // how long folded entries stay, at least, for a replay and against a resend
	lease        time.Duration // how long a fold that shows no progress is left alone
	rebuildLease time.Duration // the same for a rebuild
	repairWait   time.Duration // how long after a repair starts a reader would rather wait for it
	chunk        int           // how many cells a step of a repair puts
	fallback     int           // how much stored data is held for stale reads, in several times as much memory
}

var (
	defaultLimits = limits{page: 32 << 10, step: 128 << 10, minCheckpoint: 64 << 10, maxCheckpoint: 64 << 20, restRatio: 3}

	sharedLimits = func() limits {
		l := defaultLimits
		l.retention, l.lease, l.rebuildLease, l.repairWait = 5*time.Minute, 20*time.Second, 3*time.Second, 500*time.Millisecond
		l.chunk, l.fallback = 600, 32<<20
		return l
	}()
)

// checkpointThreshold is the size at which a shard's journal is folded: half that of its pages. A
// fold may rewrite them all, so this keeps its cost for each write constant,
// and the size of the journal in proportion.
func (l limits) checkpointThreshold(shard shardRow) int {
	return min(max(shard.pageBytes/2, l.minCheckpoint), l.maxCheckpoint)
}

// restRatioFor leaves the database to scores for most of a fold, unless folds are falling behind.
func (l limits) restRatioFor(shard shardRow) int {
	if shard.journalBytes > l.checkpointThreshold(shard)*3/2 {
		return 0
	}
	return l.restRatio
}
