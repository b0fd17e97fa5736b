package sqlstore

import "time"

// limits pace the background work. Sizes are in bytes.
type limits struct {
	page    int // a page is split above this, and joined to the next below a quarter of it
	step    int // what one transaction reads or writes, and so how long a commit may wait
	minFold int // the least journal that is worth a fold
	maxFold int // the most journal that a fold takes into memory
	rest    int // how many times longer than a fold's step the pause after it is

	// These are for a journal that nodes share.
	keep   time.Duration // how long folded entries stay, at least, for a replay and against a resend
	lease  time.Duration // how long a fold that shows no progress is left alone
	stall  time.Duration // the same for a rebuild
	hurry  time.Duration // how long after a repair starts a reader would rather wait for it
	chunk  int           // how many cells a step of a repair puts
	copies int           // how much stored data is held for stale reads, in several times as much memory
}

var (
	defaultLimits = limits{page: 32 << 10, step: 128 << 10, minFold: 64 << 10, maxFold: 64 << 20, rest: 3}

	sharedLimits = func() limits {
		l := defaultLimits
		l.keep, l.lease, l.stall, l.hurry = 5*time.Minute, 20*time.Second, 3*time.Second, 500*time.Millisecond
		l.chunk, l.copies = 600, 32<<20
		return l
	}()
)

// dueAt is the size at which a shard's journal is folded: half that of its pages. A
// fold may rewrite them all, so this keeps its cost for each write constant,
// and the size of the journal in proportion.
func (l limits) dueAt(shard shardState) int { return min(max(shard.pageBytes/2, l.minFold), l.maxFold) }

// restFor leaves the database to scores for most of a fold, unless folds are falling behind.
func (l limits) restFor(shard shardState) int {
	if shard.journalBytes > l.dueAt(shard)*3/2 {
		return 0
	}
	return l.rest
}
