package transfer_test

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

// replaceWithUpload calls meanwhile while the file arrives.
func (d fixture) replaceWithUpload(file string, meanwhile func()) error {
	body := io.MultiReader(onRead(meanwhile), strings.NewReader(file))
	_, err := d.transfer.Import(d.t.Context(), d.name, body, transfer.Request{Replace: true})
	return err
}

// moderate is a PATCH from a node that may hold old settings.
func (d fixture) moderate(player string, patch rank.Patch) {
	assert.NoError(d.t, d.WithBoard(ctx, d.name, func(b *rank.Board) error {
		_, err := d.Patch(ctx, b.Name, player, patch)
		return err
	}))
}

func TestAReplaceFromAFarNodeFinishesUnderWrites(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		d := newFixture(t, memstore.New(), `{}`)
		const hidden = 2500 // several pages of the list
		for i := range hidden {
			d.moderate(fmt.Sprint("cheat", i), rank.Patch{Hidden: new(true)})
		}
		far := d.on(&hookedStore{Store: d.Store(), read: func([]store.Query) error {
			time.Sleep(300 * time.Millisecond)
			return nil
		}})
		stop := ranktest.Background(t, func(ctx context.Context) {
			for i := 0; ctx.Err() == nil; i++ {
				assert.NoError(t, d.post("busy", 1))
				d.moderate("ann", rank.Patch{Description: rank.Description{Name: new("Kind")}})
				time.Sleep(100 * time.Millisecond)
			}
		})
		far.replace("player,score,name\nann,5,Rude\ncheat999,9\n")
		stop()
		require.NoError(t, d.post("busy", 0))
		require.NoError(t, d.erase("busy", ""))
		require.Equal(t, "ann 5 Kind", d.top())
		list, err := d.Hidden(ctx, d.board().Name, "", 1)
		require.NoError(t, err)
		require.Equal(t, hidden, list.Total)
	})
}

// A replace that begins or ends between any two commits of a moderator's change must not undo it.
func TestAChangeHoldsWhereverAReplaceInterruptsIt(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		change func(fixture)
		want   string
	}{
		"erase":  {func(d fixture) { assert.NoError(d.t, d.erase("ann", "")) }, "bo 1"},
		"hide":   {func(d fixture) { d.moderate("ann", rank.Patch{Hidden: new(true)}) }, "bo 1"},
		"rename": {func(d fixture) { d.describe("ann", rank.Description{Name: new("Kind")}) }, "ann 2 Kind, bo 1"},
	} {
		for _, step := range []string{"begins", "ends"} {
			t.Run(name+"/"+step, func(t *testing.T) {
				t.Parallel()
				slow := &ranktest.SlowStore{Store: memstore.New()}
				d := newFixture(t, slow.Store, `{"shards":2}`)
				moderator := d.idleOn(slow)
				var finish func()
				begin := func() {
					open, proceed := make(chan struct{}), make(chan struct{})
					var importer sync.WaitGroup
					importer.Go(func() {
						assert.NoError(t, d.replaceWithUpload("player,score,name\nann,2,Rude\nbo,1\n", func() { close(open); <-proceed }))
					})
					<-open
					finish = sync.OnceFunc(func() { close(proceed); importer.Wait() })
				}
				boards := 0
				slow.AtEveryCommit(map[string]func(){"begins": begin, "ends": func() { finish() }}[step], func(arm func()) {
					boards++
					d = d.create(fmt.Sprint("cup", boards), `{"shards":2}`)
					moderator.name, finish = d.name, nil
					require.NoError(t, d.post("ann", 9))
					if step == "ends" {
						begin()
					}
					arm()
					if c.change(moderator); finish != nil {
						finish()
						require.Equal(t, c.want, d.top())
					}
				})
			})
		}
	}
}

func TestRacingChangesLeaveTheDraftAsTheyLeaveTheBoard(t *testing.T) {
	t.Parallel()
	name := func(name string) rank.Patch { return rank.Patch{Description: rank.Description{Name: &name}} }
	for _, pair := range [][2]rank.Patch{{name("One"), name("Two")}, {{Hidden: new(true)}, {Hidden: new(false)}}} {
		slow := &ranktest.SlowStore{Store: memstore.New()}
		d := newFixture(t, slow.Store, `{}`)
		first := d.idleOn(slow)
		d.add("player,score\nann,1\n")
		slow.AtEveryCommit(func() { d.moderate("ann", pair[1]) }, func(arm func()) {
			var before string
			require.NoError(t, d.replaceWithUpload("player,score\nann,1\n", func() {
				arm()
				first.moderate("ann", pair[0])
				before = d.top()
			}))
			require.Equal(t, before, d.top())
		})
	}
}

func TestAReplaceFollowsAChangeOfSettingsButNotOfRules(t *testing.T) {
	t.Parallel()
	d := newFixture(t, memstore.New(), `{"shards":2}`)
	require.NoError(t, d.replaceWithMidway("player,score\nann,2\nbo,1\n", func() {
		d.create(d.name, `{"title":"Cup"}`)
		assert.NoError(t, d.post("ann", 1))
		assert.NoError(t, d.erase("ann", ""))
	}))
	require.Equal(t, "bo 1, filler 0", d.top())
	require.Equal(t, "Cup", d.board().Title)

	err := d.replaceWithUpload("player,score\ncy,1\n", func() { d.create(d.name, `{"windows":[{"name":"all"},{"name":"daily","every":"day"}]}`) })
	require.ErrorContains(t, err, "rules changed")
	require.Equal(t, "bo 1, filler 0", d.top())
	require.Empty(t, d.board().Drafts)
}

func TestTooManyReplacesPushOutTheOldest(t *testing.T) {
	t.Parallel()
	d := newFixture(t, memstore.New(), `{}`)
	var nest func(depth int) error
	nest = func(depth int) error {
		file := "no header"
		if depth == 0 {
			file = "player,score\nann,1\n"
		}
		return d.replaceWithUpload(file, func() {
			if assert.LessOrEqual(t, len(d.board().Drafts), 8); depth < 8 {
				assert.True(t, rank.HasCode(nest(depth+1), sheet.CodeInvalidCSV))
			}
		})
	}
	require.ErrorContains(t, nest(0), "8 later replaces")
	require.Empty(t, d.top())
	require.Empty(t, d.board().Drafts)
}

func TestDeletingABoardDestroysItsDrafts(t *testing.T) {
	t.Parallel()
	s := &recorder{Store: memstore.New()}
	d := newFixture(t, s, `{"shards":2}`)
	err := d.replaceWithMidway("player,score\ngone,1\n", func() {
		assert.NotEmpty(t, s.traces(t))
		assert.NoError(t, d.DeleteBoard(ctx, d.name))
		assert.Empty(t, s.traces(t))
	})
	require.True(t, rank.HasCode(err, rank.CodeNoBoard), err)
}

// A modelPlayer is what a moderator has decided about a player who is in the file.
type modelPlayer struct {
	name                   string // if it is locked
	locked, hidden, erased bool
	left                   bool // the segment
}

// Random changes come before a replace, during its upload, and after a random one of its commits.
func TestAReplaceAgreesWithAModelOfModeration(t *testing.T) {
	t.Parallel()
	const players = 6
	for seed := range uint64(40) {
		synctest.Test(t, func(t *testing.T) { // a change at the fence waits a second
			random := rand.New(rand.NewPCG(seed, 0))
			slow := &ranktest.SlowStore{Store: memstore.New()}
			d := newFixture(t, slow.Store, `{"shards":2}`)
			model, file := make([]modelPlayer, players), "player,score,name,segment\n"
			for i := range players {
				file += fmt.Sprintf("p%d,%d,File,kr\n", i, players-i)
			}
			d.add(file)
			var running atomic.Bool
			moderate := func() {
				for range 6 {
					i := random.IntN(players)
					switch m, player := &model[i], fmt.Sprint("p", i); random.IntN(6) {
					case 0, 1:
						m.name, m.locked = []string{"", "Kind", "Nice"}[random.IntN(3)], true
						d.describe(player, rank.Description{Name: new(m.name)})
					case 2, 3:
						m.hidden = !m.hidden
						d.moderate(player, rank.Patch{Hidden: new(m.hidden)})
					case 4:
						m.left = m.left || running.Load()
						assert.NoError(t, unlessAbsent(d.erase(player, "kr")))
					default:
						*m = modelPlayer{erased: running.Load()}
						assert.NoError(t, unlessAbsent(d.erase(player, "")))
					}
				}
			}
			moderate()
			require.NoError(t, d.idleOn(slow).replaceWithUpload(file, func() {
				running.Store(true)
				moderate()
				slow.AtCommit(1+random.Int64N(10), moderate)
			}))

			var whole, segment, shown []string
			for i, m := range model {
				if !m.locked {
					m.name = "File"
				}
				if !m.erased && !m.hidden {
					if whole = append(whole, strings.TrimSpace(fmt.Sprint("p", i, " ", players-i, " ", m.name))); !m.left {
						segment = append(segment, fmt.Sprint("p", i))
					}
				}
			}
			for _, entry := range d.entries(rank.Table{Segment: "kr"}) {
				shown = append(shown, entry.Player)
			}
			require.Equal(t, strings.Join(whole, ", "), d.top(), "seed %d", seed)
			require.True(t, slices.Equal(segment, shown), "seed %d: %v, not %v", seed, shown, segment)
		})
	}
}

func unlessAbsent(err error) error {
	if rank.HasCode(err, rank.CodeNoPlayer) {
		return nil
	}
	return err
}

func TestAReleaseDuringAReplaceHolds(t *testing.T) {
	t.Parallel()
	for name, replace := range map[string]func(fixture, string, func()) error{"before the rows": fixture.replaceWithUpload, "after the rows": fixture.replaceWithMidway} {
		d := newFixture(t, memstore.New(), `{}`)
		d.describe("ann", rank.Description{Name: new("Kind"), Meta: []byte(`{"a":1}`)})
		require.NoError(t, replace(d, "player,score\nann,1\n", func() { d.moderate("ann", rank.Patch{ReleaseName: true, ReleaseMeta: true}) }))
		require.Contains(t, d.top(), `ann 1 Kind{"a":1}`, name)
		d.add("player,score,name,meta\nann,2,Ann,{\"b\":2}\n")
		require.Contains(t, d.top(), `ann 3 Ann{"b":2}`, name)
	}
}
