package sqlstore

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/rankcast/rankcast/rank/store"
)

const (
	undid    = "undid a batch"
	replayed = "replayed the journal"
	rebuilt  = "rebuilt Redis"
)

var errLost = errors.New("the reply was lost")

func TestTheNextWriterSavesWhatADeadNodeLeft(t *testing.T) {
	t.Parallel()
	p := newDeployment(t)
	dead, alive := p.node(), p.node()
	dead.commit(change("ann", 0, 1))
	dead.applyUnsaved(newBatch(change("bob", 0, 2), change("ann", 7, 8)))
	alive.commit(change("cy", 0, 3))
	alive.journalHolds(map[string]int64{"ann": 1, "bob": 2, "cy": 3})
}

func TestACheckSavesWhatADeadNodeLeftAndLeavesNoTail(t *testing.T) {
	t.Parallel()
	p := newDeployment(t)
	dead, alive := p.node(), p.node()
	dead.commit(change("ann", 0, 1))
	alive.tick()
	dead.applyUnsaved(newBatch(change("bob", 0, 2)))
	alive.tick()
	alive.journalHolds(map[string]int64{"ann": 1, "bob": 2})
	fields := p.redis.Client().HKeys(t.Context(), "rankcast:1:{board}:state").Val()
	p.Contains(fields, "confirmed")
	p.NotContains(strings.Join(fields, " "), "m:")
}

func TestRedisKeepsOnlySoMuchThatIsUnconfirmed(t *testing.T) {
	t.Parallel()
	n := newDeployment(t).node()
	n.commit(change("ann", 0, 1))
	var err error
	for i := 0; err == nil; i++ {
		n.Less(i, 100)
		batch := newBatch(put(score("ann", 2)))
		_, _, err = n.hooked.Store.Apply(t.Context(), board, batch, newIntent(batch), store.Position{})
	}
	n.ErrorIs(err, store.ErrUnready)
	n.commit(change("ann", 2, 3))
	n.journalHolds(map[string]int64{"ann": 3})
}

func TestWritesConfirmThoseBefore(t *testing.T) {
	t.Parallel()
	n := newDeployment(t).node()
	for i := range int64(5) {
		n.commit(change("ann", i, i+1))
	}
	tail, err := n.index.Tail(t.Context(), board)
	n.NoError(err)
	n.Len(tail.Moves, 1)
}

func TestAnOldSnapshotIsReplayedWithNoFurtherCall(t *testing.T) {
	t.Parallel()
	p := newDeployment(t)
	n := p.node()
	n.commit(change("ann", 0, 1), change("gone", 0, 9))
	n.tick()
	p.do("save")
	n.commit(change("bob", 0, 2), change("gone", 9, 0))
	n.NoError(n.db.maintain(t.Context(), n.limits, true)) // a checkpoint leaves the entries
	n.tick()

	p.redis.Restart()
	n.tick()
	n.redisHolds(map[string]int64{"ann": 1, "bob": 2})
	n.Equal(1, n.logs.count(replayed))
	n.Zero(n.logs.count(rebuilt))
}

func TestARedisThatIsMerelyBusyIsNotReplayed(t *testing.T) {
	t.Parallel()
	p := newDeployment(t)
	n, writer := p.node(), p.node()
	writer.commit(change("ann", 0, 1))
	n.hooked.intercept(func(look func() error, _ *store.Step) error {
		n.hooked.intercept(nil)
		defer writer.commit(change("bob", 0, 2)) // before the journal is read
		return look()
	})
	n.NoError(n.repair(board).wait(t.Context(), 0))
	n.redisHolds(map[string]int64{"ann": 1, "bob": 2})
	n.Zero(n.logs.count(replayed))
}

func TestNoReadShowsAnOldSnapshot(t *testing.T) {
	t.Parallel()
	p := newDeployment(t)
	writer, reader := p.node(), p.node()
	writer.commit(change("ann", 0, 1))
	reader.holds(map[string]int64{"ann": 1})
	p.do("save")
	writer.commit(change("ann", 1, 0))
	p.redis.Restart()
	reader.holds(map[string]int64{})
}

func TestWhatWasWrittenOnAnOldSnapshotIsUndone(t *testing.T) {
	t.Parallel()
	p := newDeployment(t)
	n, unaware := p.node(), p.node()
	n.commit(change("ann", 0, 1), change("cy", 0, 3))
	p.do("save")
	n.commit(change("bob", 0, 2))
	p.redis.Restart()

	// The versions are equal: only the hashes tell the two histories apart.
	stray := newBatch(change("ann", 1, 5), change("ann", 5, 6), change("cy", 3, 0), change("di", 0, 4), change("cy", 9, 9))
	_, err := unaware.Commit(t.Context(), board, stray)
	n.ErrorIs(err, errDiverged)
	n.redisHolds(map[string]int64{"ann": 1, "bob": 2, "cy": 3})
	n.Equal([]int{1, 1, 0}, []int{unaware.logs.count(undid), unaware.logs.count(replayed), unaware.logs.count(rebuilt)})

	_, err = unaware.Commit(t.Context(), board, stray)
	n.ErrorContains(err, "LATE", "its receipt was undone with it")
	unaware.commit(change("di", 0, 4))
	n.holds(map[string]int64{"ann": 1, "bob": 2, "cy": 3, "di": 4})
}

func TestWhatCannotBeUndoneOrReplayedIsRebuilt(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func(*node){
		"a drop":                     func(n *node) { n.applyUnsaved(newBatch(store.Change{Drop: []string{scores.Name}})) },
		"a put that expects nothing": func(n *node) { n.applyUnsaved(newBatch(put(score("ann", 5)))) },
		"entries that have expired":  func(n *node) { n.NoError(n.db.maintain(n.tb.Context(), tiny, true)) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newDeployment(t)
			n := p.node()
			n.commit(change("ann", 0, 1))
			p.do("save")
			n.commit(change("bob", 0, 2))
			p.redis.Restart()
			damage(n)
			n.holds(map[string]int64{"ann": 1, "bob": 2})
			n.Equal(1, n.logs.count(rebuilt))
		})
	}
}

func TestAnOldSnapshotCannotAnswerThatThereIsNothingToDo(t *testing.T) {
	t.Parallel()
	p := newDeployment(t)
	n, unaware := p.node(), p.node()
	n.commit(change("ann", 0, 1))
	p.do("save")
	n.commit(change("ann", 1, 0))
	p.redis.Restart()

	receipt, err := unaware.Commit(t.Context(), board, newBatch(store.Change{Expect: []store.Cell{score("ann", 1)}}))
	n.NoError(err)
	n.True(receipt.Results[0].Refused)
}

func TestARevThatWasNeverAcknowledgedRefusesNobody(t *testing.T) {
	t.Parallel()
	p := newDeployment(t)
	n := p.node()
	n.commit(change("ann", 0, 1))
	p.do("save")
	n.commit(change("bob", 0, 2))
	p.redis.Restart()
	raise := newBatch()
	raise.Rev = 2
	n.applyUnsaved(raise)
	n.commit(change("cy", 0, 3))
	n.holds(map[string]int64{"ann": 1, "bob": 2, "cy": 3})
}

func TestAnEmptyRedisIsNeverTakenAtItsWord(t *testing.T) {
	t.Parallel()
	for name, use := range map[string]func(*deployment, *node){
		"by a read":             func(_ *deployment, n *node) { standings(n.tb, n, board) },
		"by a commit to create": func(_ *deployment, n *node) { n.commit() },
		"by a check":            func(_ *deployment, n *node) { n.tick() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newDeployment(t)
			writer, other := p.node(), p.node()
			writer.commit(everyone(2000, 1))
			p.do("flushall")
			use(p, other)
			other.redisHolds(scoresOf(2000, 1))
		})
	}
}

func TestTheFirstShardIsRepairedBeforeOpenReturns(t *testing.T) {
	t.Parallel()
	p := newDeployment(t)
	_, err := p.node().Commit(t.Context(), catalog, newBatch(put(score("secret", 1))))
	p.NoError(err)
	p.do("flushall")
	p.Equal(map[string]int64{"secret": 1}, standings(t, p.node().hooked.Store, catalog))
}

func TestABatchThatIsResentAfterARepairCountsOnce(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]func(*deployment){
		"a rebuild": func(p *deployment) { p.do("flushall") },
		"a replay":  func(p *deployment) { p.redis.Restart() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newDeployment(t)
			n, other := p.node(), p.node()
			n.commit(change("ann", 0, 1))
			p.do("save")
			batch := newBatch(change("ann", 1, 2))
			n.applyUnsaved(batch)
			other.commit(change("ann", 2, 1))
			n.NoError(n.db.maintain(t.Context(), n.limits, true))

			lose(p)
			other.tick()
			_, err := n.Commit(t.Context(), board, batch)
			n.ErrorContains(err, "LATE")
			n.holds(map[string]int64{"ann": 1})
		})
	}
}

// stepNumber wants a step of a rebuild.
func stepNumber(n int) func(store.Step) bool {
	return func(step store.Step) bool { return strings.HasSuffix(step.To.Rebuild, fmt.Sprint(".", n)) }
}

func lastStep(step store.Step) bool { return step.From.Rebuild != "" && step.To.Rebuild == "" }

func TestARebuildSurvivesWhateverHappensToRedisDuringIt(t *testing.T) {
	t.Parallel()
	for name, wanted := range map[string]func(store.Step) bool{"in the middle": stepNumber(4), "before the last step": lastStep} {
		for fault, strike := range map[string]func(*deployment){
			"a flush":                            func(p *deployment) { p.do("flushall") },
			"a restart from earlier in the same": func(p *deployment) { p.redis.Restart() },
		} {
			t.Run(fault+" "+name, func(t *testing.T) {
				t.Parallel()
				p := newDeployment(t)
				n, struck := p.node(), false
				n.limits.chunk = 20
				n.commit(everyone(100, 1))
				p.do("flushall")
				n.hooked.beforeStep(stepNumber(3), func() {
					p.do("save")
					n.hooked.beforeStep(wanted, func() {
						strike(p)
						struck = true
					})
				})
				n.holds(scoresOf(100, 1))
				n.True(struck)
			})
		}
	}
}

func TestARebuilderThatPausedCannotHarmTheOneThatTookOver(t *testing.T) {
	t.Parallel()
	for name, wanted := range map[string]func(store.Step) bool{"at its start": stepNumber(1), "in the middle": stepNumber(2), "at its end": lastStep} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newDeployment(t)
			slow, other := p.node(), p.node()
			slow.limits.chunk, other.limits.rebuildLease = 20, 2*rebuildPoll
			slow.commit(everyone(50, 1))
			p.do("flushall")
			slow.hooked.beforeStep(wanted, func() { other.commit(everyone(50, 2)) })
			slow.NoError(slow.repair(board).wait(t.Context(), 0))
			slow.redisHolds(scoresOf(50, 2))
			slow.Zero(slow.logs.count(rebuilt))
		})
	}
}

func TestAShardThatIsBeingRebuiltTakesNoWritesAndIsReadFromTheJournal(t *testing.T) {
	t.Parallel()
	p := newDeployment(t)
	n, other := p.node(), p.node()
	n.limits.chunk, other.limits.repairWait, other.limits.rebuildLease = 20, poll, patience
	n.commit(everyone(100, 1))
	p.do("flushall")
	n.hooked.beforeStep(stepNumber(4), func() {
		_, _, err := other.index.Apply(t.Context(), board, newBatch(), newIntent(store.Batch{}), store.Position{})
		n.ErrorIs(err, store.ErrUnready)
		answers, head, err := other.Read(t.Context(), board, []store.Query{{Op: store.Size, Table: scores}})
		n.NoError(err)
		n.True(head.Stale)
		n.Equal(100, answers[0].Count)
	})
	n.holds(scoresOf(100, 1))
	other.commit()
	n.Zero(other.logs.count(rebuilt), "a rebuild that moves is left alone")
}

func TestAStepThatIsSentTwiceIsTakenOnce(t *testing.T) {
	t.Parallel()
	p := newDeployment(t)
	n := p.node()
	n.commit(everyone(2000, 1))
	p.do("flushall")
	n.hooked.intercept(func(call func() error, _ *store.Step) error {
		_ = call()
		return call()
	})
	n.holds(scoresOf(2000, 1))
	n.Equal(1, n.logs.count(rebuilt))
}

func (p *deployment) hasOnlyATombstone() {
	p.tb.Helper()
	const state = "rankcast:1:{board}:state"
	p.Equal([]string{state}, p.redis.Client().Keys(p.tb.Context(), "*board*").Val())
	p.ElementsMatch([]string{"life", "rebuild"}, p.redis.Client().HKeys(p.tb.Context(), state).Val())
}

func TestADestroyedShardStaysGone(t *testing.T) {
	t.Parallel()
	p := newDeployment(t)
	n := p.node()
	n.commit(change("ann", 0, 1)) // still unconfirmed in Redis, from the shard's very start
	p.do("save")
	n.NoError(n.Destroy(t.Context(), board))
	p.redis.Restart()
	n.tick()
	p.hasOnlyATombstone()
	n.journalHolds(map[string]int64{})

	// The old entry would continue the chain of a new shard that has no head yet.
	n.NoError(n.prepareShard(t.Context(), board, true))
	p.redis.Restart()
	n.tick()
	n.commit(change("bob", 0, 2))
	n.holds(map[string]int64{"bob": 2})
	n.journalHolds(map[string]int64{"bob": 2})
}

func TestAFullRedisStillLetsAPlayerAndAShardGo(t *testing.T) {
	t.Parallel()
	p := newDeployment(t)
	n := p.node()
	n.commit(everyone(100, 1))
	p.do("config", "set", "maxmemory", "1")
	n.ErrorIs(n.try(change("ann", 0, 1)), store.ErrFull)
	erase := newBatch(change("p00099", 1, 0))
	erase.Purpose = store.Erasure
	_, err := n.Commit(t.Context(), board, erase)
	n.NoError(err)
	n.tick()
	n.journalHolds(scoresOf(99, 1))

	// The node that ends the shard in the journal dies, and a repair removes it from Redis.
	_, err = n.queue.save(t.Context(), &saveRequest{shard: board, destroy: true, recordDestroy: true})
	n.NoError(err)
	n.NoError(n.Repair(t.Context()))
	p.hasOnlyATombstone()
	n.NoError(n.Destroy(t.Context(), board))
	p.hasOnlyATombstone()
}

func TestAnIdleCheckCoversFewShardsUntilOneIsWrong(t *testing.T) {
	t.Parallel()
	const shardsPerCheck = 16
	const shards = 3 * shardsPerCheck
	p := newDeployment(t)
	n := p.node()
	n.limits.idleShards = shardsPerCheck
	n.exec(`PRAGMA synchronous = OFF`)
	for i := range shards {
		_, err := n.Commit(t.Context(), store.Shard(fmt.Sprintf("s%03d", i)), newBatch(put(score("ann", 1))))
		n.NoError(err)
	}
	n.tick()
	p.do("config", "resetstat")
	n.tick()
	n.Regexp(fmt.Sprintf(`cmdstat_hmget:calls=%d,`, shardsPerCheck+1), p.redis.Client().Info(t.Context(), "commandstats").Val())

	p.do("del", fmt.Sprintf("rankcast:1:{s%03d}:state", shardsPerCheck), "rankcast:1:{s000}:state")
	n.tick()
	n.Equal(1, n.logs.count(rebuilt))
	n.pending.checkedAll = n.pending.checkedAll.Add(-checkAllInterval)
	n.pending.cursor = "s900"
	n.tick()
	n.Equal(2, n.logs.count(rebuilt))
}

func (n *node) exec(query string) {
	n.tb.Helper()
	_, err := n.db.pool.ExecContext(n.tb.Context(), query)
	n.NoError(err)
}

func TestCheckpointedEntriesGoOnceTheyHaveBeenKeptLongEnough(t *testing.T) {
	t.Parallel()
	n := newDeployment(t).node()
	left := func() (count int) {
		n.NoError(n.db.maintain(t.Context(), n.limits, true))
		n.NoError(n.db.pool.QueryRowContext(t.Context(), `SELECT COUNT(*) FROM rankcast_journal`).Scan(&count))
		return count
	}
	const laterOn = `UPDATE rankcast_shards SET expires = expires - 301`
	n.commit(change("ann", 0, 1))
	n.Equal(1, left())
	n.commit(change("bob", 0, 2))
	n.Equal(2, left())
	n.exec(laterOn)
	n.Equal(1, left())
	n.exec(laterOn)
	n.Equal(0, left())
	n.journalHolds(map[string]int64{"ann": 1, "bob": 2})
}

func TestACheckpointThatIsUnderWayIsLeftAlone(t *testing.T) {
	t.Parallel()
	n := newDeployment(t).node()
	n.commit(change("ann", 0, 1))
	folded := func() uint64 {
		n.NoError(n.db.maintain(t.Context(), n.limits, true))
		state, err := n.db.shard(t.Context(), board)
		n.NoError(err)
		return state.checkpointed
	}
	state, err := n.db.shard(t.Context(), board)
	n.NoError(err)
	n.NoError(n.db.Write(t.Context(), func(t *Tx) error { return t.beginCheckpoint(state, n.limits.lease) }))
	n.Zero(folded())
	n.exec(`UPDATE rankcast_shards SET fold_until = fold_until - 21`)
	n.EqualValues(1, folded())
}
