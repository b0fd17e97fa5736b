package rank_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

// newCup returns a node with a board "cup", on which ann has 1 point.
func newCup(t *testing.T, s store.Store) ranktest.Node {
	n := ranktest.NewNode(s, rank.Options{Log: ranktest.Quiet})
	n.NewBoard(t, "cup", `{"shards":2}`)
	_, err := n.Submit(t.Context(), "cup", rank.Score{Player: "ann", Score: "1", Description: rank.Description{Name: new("Ann"), Meta: []byte(`{"a":1}`)}})
	require.NoError(t, err)
	return n
}

// cupTop spells the top of "cup" as "ann 30 Ann, bo 20".
func cupTop(t *testing.T, n ranktest.Node) string {
	page, err := n.Page(t.Context(), "cup", rank.View{})
	require.NoError(t, err)
	var rows []string
	for _, e := range page.Entries {
		rows = append(rows, strings.TrimSpace(fmt.Sprint(e.Player, " ", e.Score, " ", e.Name, string(e.Meta))))
	}
	return strings.Join(rows, ", ")
}

func scoreWithName(player rank.ID, score rank.Number, name string) rank.Score {
	return rank.Score{Player: player, Score: score, Description: rank.Description{Name: &name}}
}

func TestAProgramReplacesTheStandingsAndKeepsWhatModeratorsDecided(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		n, ctx := newCup(t, site()), t.Context()
		patch := func(player string, patch rank.Patch) {
			_, err := n.Patch(ctx, "cup", player, patch)
			require.NoError(t, err)
		}
		patch("cheat", rank.Patch{Hidden: new(true)})
		patch("rude", rank.Patch{Description: rank.Description{Name: new("Kind")}})
		patch("gone", rank.Patch{Description: rank.Description{Name: new("Gone")}})

		require.NoError(t, n.Replace(ctx, "cup", func(d *rank.Draft) error {
			require.NoError(t, n.Erase(ctx, "cup", "gone", ""))
			err := d.Submit(ctx, rank.Score{Player: "ann", Score: "5"}, scoreWithName("rude", "4", "Rude"), scoreWithName("bo", "3", "Bo"),
				rank.Score{Player: "cheat", Score: "99"}, rank.Score{Player: "gone", Score: "98"})
			require.Equal(t, `ann 1 Ann{"a":1}`, cupTop(t, n), "nobody sees the draft")
			return err
		}))
		require.Equal(t, `ann 5 Ann{"a":1}, rude 4 Kind, bo 3 Bo`, cupTop(t, n))

		require.NoError(t, n.Replace(ctx, "cup", func(d *rank.Draft) error {
			return d.Submit(ctx, scoreWithName("ann", "1", "Anna"), rank.Score{Player: "ann", Score: "2"}, rank.Score{Player: "rude", Score: "2"})
		}))
		require.Equal(t, `ann 3 Anna{"a":1}, rude 2 Kind`, cupTop(t, n), "a later score does not bring back the old name")

		require.NoError(t, n.Replace(ctx, "cup", func(d *rank.Draft) error {
			d.DropNames, d.DropMeta = true, true
			return d.Submit(ctx, rank.Score{Player: "ann", Score: "2"}, rank.Score{Player: "rude", Score: "1"})
		}))
		require.Equal(t, "ann 2, rude 1 Kind", cupTop(t, n))
	})
}

func TestAReplaceThatFailsChangesNothingAndLeavesNoDraft(t *testing.T) {
	t.Parallel()
	n, bo := newCup(t, memstore.New()), rank.Score{Player: "bo", Score: "5e15"}
	for message, fill := range map[string]func(ctx context.Context, cancel func(), d *rank.Draft) error{
		"no more scores": func(ctx context.Context, _ func(), d *rank.Draft) error {
			return errors.Join(d.Submit(ctx, bo), errors.New("no more scores"))
		},
		`player "cy": score must be a whole number`: func(ctx context.Context, _ func(), d *rank.Draft) error {
			return d.Submit(ctx, bo, rank.Score{Player: "cy", Score: "1.5"})
		},
		`player "bo": the player's total`: func(ctx context.Context, _ func(), d *rank.Draft) error { return d.Submit(ctx, bo, bo) },
		"context canceled": func(ctx context.Context, cancel func(), d *rank.Draft) error {
			cancel()
			return d.Submit(ctx, bo)
		},
	} {
		ctx, cancel := context.WithCancel(t.Context())
		require.ErrorContains(t, n.Replace(ctx, "cup", func(d *rank.Draft) error { return fill(ctx, cancel, d) }), message)
		cancel()
		require.Equal(t, `ann 1 Ann{"a":1}`, cupTop(t, n))
		b, err := n.LoadBoard(t.Context(), "cup")
		require.NoError(t, err)
		require.Empty(t, b.Drafts, message)
	}
}

func TestAReplaceNeedsTheAuthorizationOfItsContext(t *testing.T) {
	t.Parallel()
	n, refusal := newCup(t, memstore.New()), rank.CodeForbidden.New("not yours")
	ctx := rank.WithAuthorization(t.Context(), func(*rank.Board) error { return refusal })
	require.ErrorIs(t, n.Replace(ctx, "cup", func(*rank.Draft) error { return nil }), refusal)
	require.Equal(t, `ann 1 Ann{"a":1}`, cupTop(t, n))
}

// An afterCommitStore calls a function after each commit.
type afterCommitStore struct {
	store.Store
	after func()
}

func (s *afterCommitStore) Commit(ctx context.Context, shard store.Shard, batch store.Batch) (store.Receipt, error) {
	defer s.after()
	return s.Store.Commit(ctx, shard, batch)
}

func TestADraftCountsEachScoreOnceWhenSettingsChangeDuringASubmit(t *testing.T) {
	t.Parallel()
	s := &afterCommitStore{Store: memstore.New(), after: func() {}}
	admin, n := newCup(t, s.Store), ranktest.NewNode(s, rank.Options{Log: ranktest.Quiet})
	scores := make([]rank.Score, 2500)
	for i := range scores {
		scores[i] = rank.Score{Player: rank.ID(fmt.Sprint("p", i%2)), Score: "1"}
	}
	require.NoError(t, n.Replace(t.Context(), "cup", func(d *rank.Draft) error {
		s.after = sync.OnceFunc(func() { admin.NewBoard(t, "cup", `{"title":"Cup"}`) })
		return d.Submit(t.Context(), scores...)
	}))
	require.Equal(t, "p0 1250, p1 1250", cupTop(t, n))
}
