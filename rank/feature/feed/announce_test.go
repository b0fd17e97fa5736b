package feed_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/feed"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

// A rankChange is an event's data, with "" and 0 for null.
type rankChange struct {
	Player   string `json:"player"`
	Rank     int    `json:"rank"`
	Previous int    `json:"previous_rank"`
	Group    string `json:"group"`
}

// A follower reads a board's feed as a backend does.
type follower struct {
	node
	next string
}

// changes waits, and returns what has been announced since the last call.
func (f *follower) changes(wait time.Duration) (changes []rankChange) {
	f.t.Helper()
	f.wait(wait)
	page := f.read(f.next, rank.MaxLimit)
	f.next = page.Next
	for _, event := range page.Events {
		var change rankChange
		require.NoError(f.t, json.Unmarshal(event.Data, &change))
		changes = append(changes, change)
	}
	return changes
}

// hears waits, and checks the changes, written as "ann 2>1, bo 1>2".
func (f *follower) hears(wait time.Duration, want string) {
	f.t.Helper()
	assert.Equal(f.t, want, format(f.changes(wait)))
}

func (n node) score(player string, points int) {
	n.t.Helper()
	require.NoError(n.t, n.WithBoard(n.t.Context(), "game", func(b *rank.Board) error {
		return n.Do(n.t.Context(), b, &rank.PlayerOp{Player: player, Run: func(p *rank.PlayerTx) error {
			return p.Add(&rank.Points{Units: int64(points)})
		}})
	}))
}

func (n node) hide(player string, hidden bool) {
	n.t.Helper()
	_, err := n.Patch(n.t.Context(), "game", player, rank.Patch{Hidden: &hidden})
	require.NoError(n.t, err)
}

func TestOvertakesWithinASecondAreMerged(t *testing.T) {
	t.Parallel()
	f := follower{node: newNode(t, memstore.New(), feed.Options{}, `{"announce":2}`)}
	f.score("ann", 2)
	f.score("bo", 1)
	f.hears(time.Second, "ann 0>1, bo 0>2")
	assert.JSONEq(t, `{"board":"game","player":"ann","rank":1,"previous_rank":null}`, dataOf(f.read("", 1))[0])
	for i := range 11 {
		f.score([]string{"bo", "ann"}[i%2], 2)
	}
	f.hears(time.Second, "bo 2>1, ann 1>2")
	f.score("cy", 100)
	f.hears(time.Second, "cy 0>1, bo 1>2, ann 2>0")
	require.NoError(t, f.Erase(t.Context(), "game", "cy", ""))
	f.hears(time.Second, "bo 2>1, ann 0>2, 1>0")
}

func TestAnnounceIsAPlaceCountThatNullClears(t *testing.T) {
	t.Parallel()
	f := follower{node: newNode(t, memstore.New(), feed.Options{}, `{}`)}
	for _, bad := range []string{"101", "-1", "1.5", `"ten"`} {
		_, _, err := f.PutBoard(t.Context(), "game", ranktest.JSON(`{"announce":`+bad+`}`))
		require.ErrorContains(t, err, "announce")
	}
	f.score("ann", 1)
	f.hears(time.Second, "")
	f.NewBoard(t, "game", `{"announce":1}`)
	f.hears(0, "ann 0>1")
	assert.NotContains(t, f.NewBoard(t, "game", `{"announce":null}`).Features, "announce")
	f.score("bo", 2)
	f.hears(time.Second, "")
	f.NewBoard(t, "game", `{"announce":5}`)
	f.hears(0, "bo 0>1, ann 1>2")
}

func TestTimeAloneChangesRanksInWindowsThatMoveOn(t *testing.T) {
	t.Parallel()
	for window, want := range map[string]string{
		`"every":"day"`:             "ann 1>0, bo 2>0",
		`"last":"24h","step":"1h"`:  "bo 2>1, ann 1>0",
		`"every":"day","carry":0.5`: "",
		`"decay":0.5,"per":"1000h"`: "",
	} {
		t.Run(window, func(t *testing.T) {
			t.Parallel()
			f := follower{node: newNode(t, memstore.New(), feed.Options{}, `{"announce":2,"windows":[{"name":"w",`+window+`}]}`)}
			f.score("ann", 80)
			f.hears(2*time.Hour, "ann 0>1")
			f.score("bo", 40)
			f.hears(time.Second, "bo 0>2")
			f.wait(22*time.Hour + time.Minute)
			f.hears(time.Second, want)
		})
	}
}

func format(changes []rankChange) string {
	var heard []string
	for _, c := range changes {
		heard = append(heard, strings.TrimSpace(fmt.Sprintf("%s %d>%d %s", c.Player, c.Previous, c.Rank, c.Group)))
	}
	return strings.Join(heard, ", ")
}

func TestALowScoreAndAnIdleBoardCauseNoWork(t *testing.T) {
	t.Parallel()
	f := follower{node: newNode(t, memstore.New(), feed.Options{}, `{"announce":2}`)}
	var commits atomic.Int64
	f.OnCommit(func(notice store.Notice) {
		if notice.Shard != rank.CatalogShard || len(notice.Sizes) > 0 { // all but the node's record of the time
			commits.Add(1)
		}
	})
	for i := range 5 {
		f.score(fmt.Sprint("p", i), 100-i)
	}
	f.hears(time.Second, "p0 0>1, p1 0>2")
	f.wait(time.Minute)

	commits.Store(0)
	f.score("p4", 1)
	f.score("new", 1)
	f.hears(time.Second, "")
	f.hears(day, "")
	assert.EqualValues(t, 2, commits.Load(), "one for each score")
}

func TestALargeTieIsAnnouncedUpToALimit(t *testing.T) {
	t.Parallel()
	f := follower{node: newNode(t, memstore.New(), feed.Options{}, `{"announce":1}`)}
	for i := range 510 {
		f.score(fmt.Sprint("p", i), 1)
	}
	assert.Len(t, f.changes(time.Second), 500)
	f.score("ann", 2)
	assert.Len(t, f.changes(time.Second), 501)

	require.NoError(t, f.Reset(t.Context(), "game"))
	f.hears(0, "ann 1>0")
	f.wait(8 * day)
	assert.Equal(t, []string{"feed/log"}, f.tables(), "no player is left")
}
