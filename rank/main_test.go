package rank_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/internal/standings"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
)

// ctx is for calls that no test cancels.
var ctx = context.Background()

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	// noon is when every scenario starts: a Tuesday.
	noon = "2026-03-10T12:00:00Z"
	day  = 24 * time.Hour

	// waitLimit bounds the wait for something that should come soon.
	waitLimit = time.Minute

	most = "9007199254740991"
)

// A node is an engine, and the one board that a scenario is about.
type node struct {
	ranktest.Node
	*require.Assertions
	t     *testing.T
	site  ranktest.Site
	clock *ranktest.Clock
	store *flakyStore
	name  string
}

// idleNode does no background work.
func idleNode(t *testing.T, site ranktest.Site, clock *ranktest.Clock, name string) *node {
	t.Helper()
	s := &flakyStore{Store: site()}
	engine := ranktest.NewNode(s, rank.Options{Now: clock.Now, Log: ranktest.Quiet})
	return &node{engine, require.New(t), t, site, clock, s, name}
}

// newIdleBoard makes a board on a node that does no background work.
func newIdleBoard(t *testing.T, site ranktest.Site, settings string) *node {
	t.Helper()
	n := idleNode(t, site, ranktest.NewClock(t, noon), rand.Text())
	n.NoError(n.put(settings))
	return n
}

func newBoard(t *testing.T, site ranktest.Site, settings string) *node {
	t.Helper()
	n := newIdleBoard(t, site, settings)
	ranktest.Background(t, n.Run)
	return n
}

// peer returns another node for the same board, which does no background work.
func (n *node) peer() *node { return idleNode(n.t, n.site, n.clock, n.name) }

// A scenario is a test that runs on a board of its own.
type scenario struct {
	settings string
	play     func(*node)
}

// Each scenario runs on a new store of every kind.
type scenarios map[string]scenario

func (all scenarios) run(t *testing.T) {
	t.Helper()
	t.Parallel()
	for kind, open := range map[string]func(testing.TB) ranktest.Site{"embedded": ranktest.Embedded, "redis": ranktest.Redis, "redis with sql": ranktest.RedisWithSQL} {
		for name, scenario := range all {
			t.Run(kind+"/"+name, func(t *testing.T) {
				t.Parallel()
				scenario.play(newBoard(t, open(t), scenario.settings))
			})
		}
	}
}

func (n *node) put(settings string) error {
	_, _, err := n.PutBoard(ctx, n.name, ranktest.JSON(settings))
	return err
}

func (n *node) board() *board.Board {
	n.t.Helper()
	b, err := n.LoadBoard(ctx, n.name)
	n.NoError(err)
	return b
}

// with calls do under current settings.
func with[T any](n *node, do func(*board.Board) (T, error)) (result T, err error) {
	err = n.WithBoard(ctx, n.name, func(b *board.Board) error {
		result, err = do(b)
		return err
	})
	return result, err
}

func (n *node) submit(score *rank.Score) (rank.Result, error) {
	return with(n, func(b *board.Board) (rank.Result, error) {
		op, err := n.Prepare(b, score, rank.ScoreAndRank)
		if err != nil {
			return rank.Result{}, err
		}
		err = n.Do(ctx, b, op)
		return op.Result, err
	})
}

// try posts a score whose fields are written as in JSON.
func (n *node) try(player, fields string) (rank.Result, error) {
	var score rank.Score
	if err := input.Decode(fmt.Appendf(nil, `{"player":%q,%s}`, player, fields), &score); err != nil {
		return rank.Result{}, err
	}
	return n.submit(&score)
}

func (n *node) post(player, fields string) rank.Result {
	n.t.Helper()
	row, err := n.try(player, fields)
	n.NoError(err)
	return row
}

// add posts scores written as in "A:10 B:5", each with the same further fields.
func (n *node) add(scores string, fields ...string) {
	n.t.Helper()
	for score := range strings.FieldsSeq(scores) {
		player, points, _ := strings.Cut(score, ":")
		n.post(player, strings.Join(append([]string{`"score":` + points}, fields...), ","))
	}
}

// ago is the field that dates a score.
func (n *node) ago(d time.Duration) string {
	return fmt.Sprintf(`"at":%q`, n.clock.Now().Add(-d).UTC().Format(time.RFC3339Nano))
}

func (n *node) refuses(player, fields string, code fault.Code, reason string) {
	n.t.Helper()
	_, err := n.try(player, fields)
	n.fails(err, code, reason)
}

func (n *node) fails(err error, code fault.Code, reason string) {
	n.t.Helper()
	n.Error(err)
	n.Equal(code, fault.Of(err).Code, err)
	n.Contains(fault.Of(err).Message, reason)
}

func (n *node) read(v standings.View) (*standings.Page, error) {
	if v.Limit == 0 {
		v.Limit = standings.MaxLimit
	}
	return with(n, func(b *board.Board) (*standings.Page, error) { return n.Standings().Page(ctx, b, &v) })
}

// page waits for a view to settle.
func (n *node) page(v standings.View) *standings.Page {
	n.t.Helper()
	for began := time.Now(); ; time.Sleep(time.Millisecond) {
		page, err := n.read(v)
		if n.NoError(err); !page.Settling {
			return page
		}
		n.Less(time.Since(began), waitLimit, "still settling")
	}
}

// formatEntries writes entries as in "1.A:10 2.B:5".
func formatEntries(entries []standings.Entry) string {
	words := make([]string, len(entries))
	for i, e := range entries {
		if words[i] = fmt.Sprintf("%d.%s:%s", e.Rank, e.Player, e.Score); e.Tiebreak != "" {
			words[i] += "/" + string(e.Tiebreak)
		}
	}
	return strings.Join(words, " ")
}

// table is named by its window, period and segment, as far as they are given.
func table(names ...string) standings.Table {
	names = append(names, "", "", "")
	return standings.Table{Window: names[0], Period: names[1], Segment: names[2]}
}

func (n *node) shows(want string, names ...string) {
	n.t.Helper()
	n.Equal(want, formatEntries(n.page(standings.View{Table: table(names...)}).Entries), "table %q", names)
}

func (n *node) views(want string, v standings.View) {
	n.t.Helper()
	n.Equal(want, formatEntries(n.page(v).Entries))
}

func (n *node) standing(where standings.Table, player string, around int) (*standings.Standing, error) {
	return with(n, func(b *board.Board) (*standings.Standing, error) {
		return n.Standings().Player(ctx, b, where, player, around)
	})
}

func (n *node) patch(player string, patch rank.Patch) (*rank.PlayerInfo, error) {
	return n.Patch(ctx, n.name, player, patch)
}

func (n *node) hide(player string, hidden bool) error {
	_, err := n.patch(player, rank.Patch{Hidden: &hidden})
	return err
}

func (n *node) erase(player, segment string) error {
	return n.Erase(ctx, n.name, player, segment)
}

func (n *node) correct(where standings.Table, player string, c rank.Correction) error {
	return n.Correct(ctx, n.name, where, player, c)
}

// settle runs every window's rollover to its end.
func (n *node) settle() error {
	return n.WithBoard(ctx, n.name, func(b *board.Board) error {
		for _, w := range b.Windows {
			if err := n.Settle(n.t.Context(), w); err != nil {
				return err
			}
		}
		return nil
	})
}

// tables lists those of all a board's shards that start with a prefix, but for the two tables of tasks.
func (n *node) tables(b *board.Board, prefix string) (names []string) {
	n.t.Helper()
	for shard := range b.Shards {
		list := store.Query{Op: store.List, Table: store.Table{Name: prefix}, Limit: 10_000}
		answers, _, err := n.store.Store.Read(n.t.Context(), b.Target(shard).Shard, []store.Query{list})
		n.NoError(err)
		for _, row := range answers[0].Rows {
			if row.ID != batch.Tasks.Name && row.ID != "r" {
				names = append(names, row.ID)
			}
		}
	}
	return names
}
