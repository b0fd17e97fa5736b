package queue_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/queue"
	"github.com/rankcast/rankcast/rank/store"
)

type scores = map[string]string

func TestARestartResumesAndAReplayCountsNothingTwice(t *testing.T) {
	s := newSite(t)
	s.NewBoard(t, "game", `{}`)
	s.queue.send(message("game", "ann", 1), message("game", "ann", 2, `"id":"a"`), message("game", "ann", 2, `"id":"a"`))
	n := s.start(queue.Queue{})
	s.awaitScores("game", scores{"ann": "3"})
	n.stop()

	s.queue.send(message("game", "bo", 1))
	n = s.start(queue.Queue{})
	s.awaitScores("game", scores{"ann": "3", "bo": "1"})
	n.stop()
	assert.EqualValues(t, 4, s.queue.delivered.Load(), "nothing was read again")

	s.clock.Advance(400 * 24 * time.Hour)
	require.NoError(t, s.RunDueTasks(t.Context())) // the id is forgotten
	require.NoError(t, s.Erase(t.Context(), "game", "bo", ""))
	s.queue.send(message("game", "cy", 1))
	s.start(queue.Queue{Replay: true})
	s.awaitScores("game", scores{"ann": "3", "cy": "1"})
	assert.EqualValues(t, 9, s.queue.delivered.Load())
}

// renewals are the ways to discard the standings of the board "game".
var renewals = map[string]func(*site) error{
	"reset": func(s *site) error { return s.Reset(s.t.Context(), "game") },
	"replace": func(s *site) error {
		return s.Replace(s.t.Context(), "game", func(*rank.Draft) error { return nil })
	},
	"delete": func(s *site) error {
		defer s.NewBoard(s.t, "game", `{}`)
		return s.DeleteBoard(s.t.Context(), "game")
	},
}

func TestNewStandingsForgetTheirPositionsAndFillOnlyFromAReplay(t *testing.T) {
	t.Parallel()
	for name, renew := range renewals {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.NewBoard(t, "game", `{}`)
			s.NewBoard(t, "other", `{}`)
			s.queue.send(message("other", "ann", 1), message("game", "ann", 1))
			n := s.start(queue.Queue{})
			s.awaitScores("game", scores{"ann": "1"})
			n.stop()

			require.NoError(t, renew(s))
			s.queue.send(message("game", "bo", 1))
			n = s.start(queue.Queue{})
			s.awaitScores("game", scores{"bo": "1"})
			n.stop()

			require.NoError(t, renew(s))
			n = s.start(queue.Queue{Replay: true})
			s.awaitScores("game", scores{"ann": "1", "bo": "1"})
			n.stop()
			s.awaitScores("other", scores{"ann": "1"})
		})
	}
}

// losesCheckpoint returns a store that commits nothing more to the catalog once it has committed to a board.
func losesCheckpoint() *faultyStore {
	var hasCounted atomic.Bool
	return &faultyStore{fateOf: func(shard store.Shard) fate {
		if shard != rank.CatalogShard {
			hasCounted.Store(true)
		} else if hasCounted.Load() {
			return isLost
		}
		return succeeds
	}}
}

func TestNewStandingsDoNotGetWhatCountedJustBeforeACrash(t *testing.T) {
	t.Parallel()
	for name, renew := range renewals {
		for _, replay := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", replay ", replay), func(t *testing.T) {
				s := newSite(t)
				s.NewBoard(t, "game", `{}`)
				s.queue.send(message("game", "ann", 1), message("late", "ann", 1))
				n := s.startWith(queue.Queue{}, losesCheckpoint())
				s.awaitScores("game", scores{"ann": "1"})
				n.crash()

				require.NoError(t, renew(s))
				s.NewBoard(t, "late", `{}`)
				s.queue.send(message("game", "bo", 1))
				s.start(queue.Queue{Replay: replay})
				want := scores{"bo": "1"}
				if replay {
					want["ann"] = "1"
				}
				s.awaitScores("game", want)
				s.awaitScores("late", scores{"ann": "1"})
			})
		}
	}
}

func TestMessagesThatFailedStillCountAfterAChangeOfShards(t *testing.T) {
	s := newSite(t)
	s.NewBoard(t, "game", `{}`)
	s.queue.send(message("game", "ann", 1))
	n := s.startWith(queue.Queue{}, &faultyStore{fateOf: func(shard store.Shard) fate {
		if shard == rank.CatalogShard {
			return succeeds
		}
		return isRefused
	}})
	n.awaitStatus(func(status queue.Status) bool { return errors.Is(status.Err, store.ErrFull) })
	n.crash()

	s.NewBoard(t, "game", `{"shards":2}`)
	s.start(queue.Queue{})
	s.awaitScores("game", scores{"ann": "1"})
}

func TestASlowNodeKeepsItsProgressThoughAnotherHasTakenOver(t *testing.T) {
	s := newSite(t)
	s.NewBoard(t, "game", `{}`)
	s.queue.send(message("game", "ann", 1))
	var waiting atomic.Int64
	startSlow := func() (_ *node, proceed func()) {
		gate, open := context.WithCancel(t.Context())
		before := waiting.Load()
		n := s.startWith(queue.Queue{}, &faultyStore{fateOf: func(shard store.Shard) fate {
			if shard != rank.CatalogShard {
				waiting.Add(1)
				<-gate.Done()
			}
			return succeeds
		}})
		require.Eventually(t, func() bool { return waiting.Load() > before }, patience, tick)
		return n, open
	}
	first, proceed := startSlow()
	startSlow()
	proceed()
	first.awaitStatus(func(status queue.Status) bool { return status.Backlog == 0 })
	assert.EqualValues(t, 2, s.queue.delivered.Load(), "each node read the message once")
}

func TestAQueueThatEndsTooEarlyStops(t *testing.T) {
	t.Parallel()
	for name, checkpointIsLost := range map[string]bool{"before the checkpoint": false, "before a shard's position": true} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.NewBoard(t, "game", `{}`)
			s.queue.send(message("game", "ann", 1), message("game", "ann", 1))
			faulty := &faultyStore{}
			if checkpointIsLost {
				faulty = losesCheckpoint()
			}
			n := s.startWith(queue.Queue{}, faulty)
			s.awaitScores("game", scores{"ann": "2"})
			n.stop()

			s.queue.empty()
			s.queue.send(message("game", "bo", 1))
			n = s.start(queue.Queue{})
			n.awaitStatus(func(s queue.Status) bool {
				return errors.Is(s.Err, queue.ErrChanged) && strings.Contains(s.Err.Error(), `board "game"`)
			})
			s.awaitScores("game", scores{"ann": "2"})

			require.NoError(t, s.Reset(t.Context(), "game"))
			s.awaitScores("game", scores{"bo": "1"})
			n.awaitStatus(func(s queue.Status) bool { return s.Err == nil })
		})
	}
}

func TestANewNameWithSinceReadsOnlyLaterMessages(t *testing.T) {
	s := newSite(t)
	s.NewBoard(t, "game", `{}`)
	since := s.clock.Now().Add(-time.Hour)
	s.queue.sendTo(0, since.Add(-time.Second), message("game", "ann", 1))
	s.queue.sendTo(0, since, message("game", "bo", 1))
	s.start(queue.Queue{Name: "second", Since: since})
	s.awaitScores("game", scores{"bo": "1"})
}

func TestTwoQueuesNeedTwoNames(t *testing.T) {
	t.Parallel()
	_, err := queue.New(queue.Queue{Name: "redis:scores"}, queue.Queue{Name: "redis:scores"})
	require.ErrorContains(t, err, "add name=")
}

func TestAMessageIsDatedByTheQueueUnlessThatPeriodIsFinal(t *testing.T) {
	s := newSite(t)
	s.NewBoard(t, "game", `{"windows":[{"name":"day","every":"day","grace":"24h"}]}`)
	s.NewBoard(t, "late", `{"opens_at":"2026-03-10T00:00:00Z","closes_at":"2026-03-10T11:00:00Z"}`)
	now, day := s.clock.Now(), 24*time.Hour
	s.queue.sendTo(0, now.Add(-day), message("game", "yesterday", 1), message("game", "own-date", 1, `"at":"2026-03-10T01:00:00Z"`))
	s.queue.sendTo(0, now.Add(-3*day), message("game", "final", 1))
	s.queue.sendTo(0, now.Add(day), message("game", "future", 1))
	s.queue.sendTo(0, now, message("game", "own-final-date", 1, `"at":"2026-03-07T01:00:00Z"`))
	s.queue.sendTo(0, now.Add(-day), message("late", "too-early", 1))
	s.queue.sendTo(0, now.Add(-2*time.Hour), message("late", "in-time", 1))
	s.queue.sendTo(0, now.Add(-time.Minute), message("late", "too-late", 1))
	s.start(queue.Queue{})

	var refused []string
	for _, r := range s.awaitRejects(3) {
		refused = append(refused, *r.Player+" "+string(r.Code))
	}
	assert.Equal(t, []string{"own-final-date closed", "too-early closed", "too-late closed"}, refused)
	s.awaitScores("game", scores{"own-date": "1", "final": "1", "future": "1"})
	s.awaitScores("late", scores{"in-time": "1"})
	yesterday, err := s.scores("game", rank.View{Table: rank.Table{Period: "2026-03-09"}})
	require.NoError(t, err)
	assert.Equal(t, scores{"yesterday": "1"}, yesterday)
}

func TestMessagesWaitWhileTheStoreIsDown(t *testing.T) {
	s := newSite(t)
	s.NewBoard(t, "game", `{}`)
	s.NewBoard(t, "unseen", `{}`)
	s.queue.send(message("game", "ann", 1))
	n := s.start(queue.Queue{})
	s.awaitScores("game", scores{"ann": "1"})

	n.store.down.Store(true)
	s.queue.send(message("game", "ann", 1), message("unseen", "ann", 1))
	n.awaitStatus(func(s queue.Status) bool { return rank.HasCode(s.Err, rank.CodeUnavailable) && s.Backlog >= 2 })
	n.store.down.Store(false)
	n.awaitStatus(func(s queue.Status) bool { return s.Err == nil && s.Backlog == 0 })
	s.awaitScores("game", scores{"ann": "2"})
	s.awaitScores("unseen", scores{"ann": "1"})
	assert.Empty(t, s.awaitRejects(0))
}

func TestANodeStandsByUntilTheReaderStalls(t *testing.T) {
	s := newSite(t)
	s.NewBoard(t, "game", `{}`)
	s.queue.send(message("game", "ann", 1))
	first := s.start(queue.Queue{})
	s.awaitScores("game", scores{"ann": "1"})
	second := s.start(queue.Queue{})

	// Once they have settled who reads, an idle queue causes no commit.
	commits := func() int64 { return first.store.commits.Load() + second.store.commits.Load() }
	require.Eventually(t, func() bool {
		before, hasTakenOver := commits(), second.store.commits.Load() > 0
		time.Sleep(150 * time.Millisecond)
		return hasTakenOver && commits() == before
	}, patience, tick)

	second.crash()
	s.queue.send(message("game", "ann", 1))
	s.awaitScores("game", scores{"ann": "2"})
}

func TestADeliveryThatFailsPartWayLosesNothing(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]fate{"a commit is lost": isLost, "a reply is lost": losesReply, "a commit is refused": isRefused} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.NewBoard(t, "game", `{}`)
			s.queue.send(slices.Repeat([]string{message("game", "ann", 1)}, 2000)...) // several commits' worth
			s.queue.send(message("game", "bo", 1))
			var commits atomic.Int64
			s.startWith(queue.Queue{}, &faultyStore{fateOf: func(shard store.Shard) fate {
				if shard != rank.CatalogShard && commits.Add(1) == 2 {
					time.Sleep(20 * time.Millisecond) // for the next part to queue behind it
					return fault
				}
				return succeeds
			}})
			s.awaitScores("game", scores{"ann": "2000", "bo": "1"})
		})
	}
}

func TestAQueueDoesNotLookWellDuringASlowFailure(t *testing.T) {
	s := newSite(t)
	s.NewBoard(t, "game", `{}`)
	s.queue.send(message("game", "ann", 1))
	var tries atomic.Int64
	n := s.startWith(queue.Queue{}, &faultyStore{fateOf: func(shard store.Shard) fate {
		if shard == rank.CatalogShard {
			return succeeds
		}
		tries.Add(1)
		time.Sleep(50 * time.Millisecond) // many polls
		return isRefused
	}})
	n.awaitStatus(func(status queue.Status) bool { return status.Err != nil })
	for until := tries.Load() + 2; tries.Load() < until; time.Sleep(tick) {
		require.ErrorIs(t, n.status().Err, store.ErrFull)
	}
}

func TestEveryNodeReportsAFailureUntilOneGetsPastIt(t *testing.T) {
	s := newSite(t)
	s.NewBoard(t, "game", `{}`)
	s.queue.send(message("game", "ann", 1))
	var hasRoom atomic.Bool
	fateOf := func(shard store.Shard) fate {
		if shard == rank.CatalogShard || hasRoom.Load() {
			return succeeds
		}
		return isRefused
	}
	first, second := s.startWith(queue.Queue{}, &faultyStore{fateOf: fateOf}), s.startWith(queue.Queue{}, &faultyStore{fateOf: fateOf})
	first.awaitStatus(func(status queue.Status) bool {
		return errors.Is(status.Err, store.ErrFull) && errors.Is(second.status().Err, store.ErrFull)
	})

	hasRoom.Store(true)
	s.awaitScores("game", scores{"ann": "1"})
	first.awaitStatus(func(status queue.Status) bool { return status.Err == nil && second.status().Err == nil })
}
