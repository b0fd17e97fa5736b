package changefeed_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/changefeed"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

var (
	tracked = store.Table{Name: "tracked", Kind: store.Plain}
	other   = store.Table{Name: "other", Kind: store.Plain}
)

// A manualShard delivers a commit's notice only when the test says so.
type manualShard struct {
	t       *testing.T
	shard   batch.Shard
	notices []store.Notice
}

// restart loses the shard's history.
func (s *manualShard) restart() {
	batcher := batch.NewBatcher(memstore.New(), batch.Hooks{Committed: func(n store.Notice) { s.notices = append(s.notices, n) }})
	s.shard = batcher.Shard(batch.Target{Shard: "s", Rev: 1, Create: true})
}

// commit changes a player's row, and returns the notice.
func (s *manualShard) commit(table store.Table, player string) store.Notice {
	require.NoError(s.t, s.shard.Update(context.Background(), func(tx *batch.Tx) error {
		tx.Put(table, player, store.IntKey(1))
		tx.ReportMove(player)
		return nil
	}))
	return s.notices[len(s.notices)-1]
}

// In a story, a small letter commits that player's row (x's in another table), and its capital delivers
// the notice. "!" restarts the store, "." is a read, and "," is a read after which the changes are checked.
func TestChangesAreCompleteOnlyIfEveryNoticeArrived(t *testing.T) {
	t.Parallel()
	const incomplete = "?"
	for name, story := range map[string]struct{ steps, want string }{
		"nothing changes":                {"a...", ""},
		"all arrive":                     {"a.bB.cC.", "bc"},
		"all arrive, in two checks":      {"a.bB,cC.", "bc"},
		"another table changes":          {"a.bBxXcC.", "bc"},
		"out of order, and twice":        {"a.bcd.CBCD", "bcd"},
		"some are of other commits":      {"ab.ABcC.dD", "c"},
		"one is lost in the middle":      {"a.bcC.", incomplete},
		"the last is lost":               {"a.bBc.", incomplete},
		"one is lost before a check":     {"a.bcC,dD.", incomplete},
		"a rollback that stays behind":   {"a.bB,!cC.", incomplete},
		"a rollback to the same version": {"a.bB,!cCdD.", incomplete},
		"a rollback that gets further":   {"a.bB.!cCdDeE.", incomplete},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s, feed, notices := &manualShard{t: t}, new(changefeed.Feed), map[rune]store.Notice{}
				tracker := feed.Track("s", tracked, time.Second)
				defer tracker.Stop()
				for _, step := range "!" + story.steps {
					switch {
					case step == '!':
						s.restart()
					case step == '.' || step == ',':
						position, err := s.shard.Position(t.Context())
						require.NoError(t, err)
						if tracker.Observe(t.Context(), position); step == ',' {
							tracker.Changes(t.Context())
						}
					case step < 'a':
						feed.Hear(notices[step+'a'-'A'])
					case step == 'x':
						notices[step] = s.commit(other, "x")
					default:
						notices[step] = s.commit(tracked, string(step))
					}
				}
				changes, got := tracker.Changes(t.Context()), incomplete
				if changes.Complete {
					got = strings.Join(slices.Sorted(slices.Values(slices.Concat(slices.Collect(changes.Players.Groups())...))), "")
				}
				require.Equal(t, story.want, got)
			})
		})
	}
}

func TestATrackerWaitsForALateNotice(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s, feed := &manualShard{t: t}, new(changefeed.Feed)
		s.restart()
		tracker := feed.Track("s", tracked, time.Second)
		defer tracker.Stop()
		tracker.Observe(t.Context(), s.commit(tracked, "ann").Head.Position)
		late := s.commit(tracked, "bo")
		tracker.Observe(t.Context(), late.Head.Position)
		time.AfterFunc(time.Second/2, func() { feed.Hear(late) })

		changes := tracker.Changes(t.Context())
		require.True(t, changes.Complete)
		require.True(t, changes.Players.Has("bo"))
		require.False(t, changes.Players.Has("ann"))
	})
}

func TestATrackerHasRoomForAnyNumberOfNoticesOnlyWhileItsReaderGoesOn(t *testing.T) {
	t.Parallel()
	const commits = 100_000
	at := func(version int) store.Position { return store.Position{Version: uint64(version), Hash: "h"} }
	for commitsPerRead, complete := range map[int]bool{1000: true, commits: false} {
		feed := new(changefeed.Feed)
		tracker := feed.Track("s", tracked, time.Hour)
		tracker.Observe(t.Context(), at(1))
		for i := 1; i <= commits; i++ {
			feed.Hear(store.Notice{Shard: "s", Previous: at(i), Head: store.Head{Position: at(i + 1), Rev: 1}})
			if i%commitsPerRead == 0 {
				tracker.Observe(t.Context(), at(i+1))
			}
		}
		require.Equal(t, complete, tracker.Changes(t.Context()).Complete, fmt.Sprint(commitsPerRead, " commits for each read"))
	}
}
