package changefeed_test

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/changefeed"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

// ctx is for calls that no test cancels.
var ctx = context.Background()

// A shard's notices are heard only when a story says so.
type shard struct {
	t       *testing.T
	feed    changefeed.Feed
	trails  *changefeed.Trails[string]
	batcher *batch.Batcher
	notices map[rune]store.Notice
}

var target = batch.Target{Shard: "s", Rev: 1, Create: true}

// restart loses the shard's history.
func (s *shard) restart() {
	s.batcher = batch.NewBatcher(memstore.New(), batch.Hooks{Committed: func(n store.Notice) {
		note, err := batch.DecodeNote(n.Note)
		require.NoError(s.t, err)
		s.notices[rune(note.Marked[0][0])] = n
	}})
}

// play commits a batch for each small letter, hears its notice at the capital,
// restarts at "!", and takes a stretch at ".". It spells the stretches, with "?" for one that is not whole.
func (s *shard) play(story string) (stretches []string) {
	for _, step := range story {
		switch {
		case step == '!':
			s.restart()
		case step == '.':
			stretch, err := s.trails.Take(s.t.Context(), s.batcher.Shard(target))
			if require.NoError(s.t, err); !stretch.Whole {
				stretch.Heard = "?"
			}
			stretches = append(stretches, stretch.Heard)
		case step < 'a':
			s.feed.Hear(s.notices[step+'a'-'A'])
		default:
			require.NoError(s.t, s.batcher.Shard(target).Update(ctx, func(tx *batch.Tx) error {
				tx.Put(store.Table{Name: "t"}, string(step), "x")
				tx.Mark(string(step))
				return nil
			}))
		}
	}
	return stretches
}

func TestAStretchIsWholeOnlyIfEveryNoticeWasHeard(t *testing.T) {
	t.Parallel()
	for name, story := range map[string]struct{ steps, want string }{
		"all heard":                      {"a.bBcC..", "?,bc,"},
		"one is lost in the middle":      {"a.bcC.dD.", "?,?,d"},
		"the last is lost":               {"a.bBc.dD.", "?,?,d"},
		"some come after their reading":  {"ab.ABcC.", "?,abc"},
		"a rollback that stays behind":   {"a.bB.!cC.dD.", "?,b,?,d"},
		"a rollback to the same version": {"a.bB.!cCdD.", "?,b,?"},
		"a rollback that gets further":   {"a.bB.!cCdDeE.", "?,b,?"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := &shard{t: t, notices: map[rune]store.Notice{}}
				every := func(store.Shard) bool { return true }
				s.trails = changefeed.Follow(&s.feed, every, func(heard *string, _ *store.Notice, note *batch.Note) { *heard += note.Marked[0] })
				require.Equal(t, story.want, strings.Join(s.play("!"+story.steps), ","))
			})
		})
	}
}
