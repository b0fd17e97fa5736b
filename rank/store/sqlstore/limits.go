package sqlstore

import "time"

// limits pace the background work. Sizes are in bytes.
type limits struct {
	page          int // a page is split above this, and joined to the next below a quarter of it
	step          int // the most that one transaction handles, which bounds how long a commit waits for it
	minCheckpoint int // the smallest journal that is worth a checkpoint
	maxCheckpoint int // the most journal that a checkpoint reads into memory
	restRatio     int // the pause after a step, as a multiple of the step's duration

	// Only a Store sets these.
	retention    time.Duration // checkpointed entries stay at least this long, for replays and to detect resent batches
	lease        time.Duration // another node may take over a checkpoint that makes no progress for this long
	rebuildLease time.Duration // the same for a rebuild
	repairWait   time.Duration // a read waits for a repair only until the repair is this old
	chunk        int           // the cells in one step of a repair
	idleShards   int           // how many a check covers, so that its cost does not grow with their number
}

var (
	defaultLimits = limits{page: 32 << 10, step: 128 << 10, minCheckpoint: 64 << 10, maxCheckpoint: 64 << 20, restRatio: 3}

	sharedLimits = func() limits {
		l := defaultLimits
		l.retention, l.lease, l.rebuildLease, l.repairWait = 5*time.Minute, 20*time.Second, 3*time.Second, 500*time.Millisecond
		l.chunk, l.idleShards = 600, 128
		return l
	}()
)

// checkpointThreshold is the journal size at which a shard is checkpointed: half the size of its pages. A checkpoint
// may rewrite every page, so this keeps its cost per write constant, and the journal in proportion to the data.
func (l limits) checkpointThreshold(shard shardRow) int {
	return min(max(shard.pageBytes/2, l.minCheckpoint), l.maxCheckpoint)
}

// restRatioFor makes a checkpoint pause between steps to let scores through, unless checkpoints are falling behind.
func (l limits) restRatioFor(shard shardRow) int {
	if shard.journalBytes > l.checkpointThreshold(shard)*3/2 {
		return 0
	}
	return l.restRatio
}
