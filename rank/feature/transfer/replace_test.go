package transfer_test

import (
	"context"
	"errors"
	"fmt"
	"io"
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

func (d fixture) erase(player, segment string) error {
	return d.WithBoard(ctx, d.name, func(b *rank.Board) error { return d.Erase(ctx, b.Name, player, segment) })
}

// replaceWithMidway calls meanwhile once the first rows are in the draft.
func (d fixture) replaceWithMidway(file string, meanwhile func()) error {
	request := midway(meanwhile)
	request.Replace = true
	_, err := d.try(file+strings.Repeat("filler,0\n", 2000), request)
	return err
}

// A recorder remembers the cells that were put, so that a test can ask which are left.
type recorder struct {
	store.Store
	put sync.Map
}

type cellAddress struct {
	shard store.Shard
	query store.Query
}

func (s *recorder) Commit(ctx context.Context, shard store.Shard, batch store.Batch) (store.Receipt, error) {
	for _, change := range batch.Changes {
		for _, cell := range change.Put {
			s.put.Store(cellAddress{shard, store.Query{Op: store.Get, Table: cell.Table, ID: cell.ID}}, true)
		}
	}
	return s.Store.Commit(ctx, shard, batch)
}

// traces returns the cells, of any shard, that still mention the player called gone.
func (s *recorder) traces(t *testing.T) (found []string) {
	for key := range s.put.Range {
		p := key.(cellAddress)
		answers, head, err := s.Read(t.Context(), p.shard, []store.Query{p.query})
		require.NoError(t, err)
		if head.Rev == 0 || answers[0].Value == "" {
			continue
		}
		if cell := fmt.Sprintf("%s %q %q", p.query.Table.Name, p.query.ID, answers[0].Value); strings.Contains(cell, "gone") {
			found = append(found, cell)
		}
	}
	return found
}

func TestWhoIsErasedDuringAReplaceStaysErased(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		importer, moderator := &recorder{Store: site()}, &recorder{Store: site()}
		d := newFixture(t, moderator, `{"shards":2,"windows":[{"name":"all"},{"name":"daily","every":"day"}]}`)
		d.add("player,score,segments,name\ngone,1,kr,gone's name\nbo,1,kr,Bo\nback,1,,Old\nbanned,1\n")
		d.patch("gone", rank.Patch{Hidden: new(true)})
		const file = "player,score,segments,at\ngone,9,kr,2026-03-01\ngone-too,8\nbo,7,kr|fr\ncy,6,kr\nback,5\nbanned,4\n"
		require.NoError(t, d.on(importer).replaceWithMidway(file, func() {
			d.describe("gone", rank.Description{Name: new("gone's new name")})
			assert.NoError(t, errors.Join(d.erase("gone", ""), d.erase("bo", "kr"), d.erase("back", ""), d.erase("banned", "")))
			assert.True(t, rank.HasCode(d.erase("gone-too", ""), rank.CodeNoPlayer), "only the file has them")
			d.describe("back", rank.Description{Name: new("New")})
			d.patch("banned", rank.Patch{Hidden: new(true)})
		}))
		require.NoError(t, errors.Join(d.post("back", 1), d.post("banned", 1)))
		require.Equal(t, "bo 7 Bo, cy 6, back 1 New, filler 0", d.top())
		for segment, player := range map[string]string{"kr": "cy", "fr": "bo"} {
			entries := d.entries(rank.Table{Segment: segment})
			require.Len(t, entries, 1)
			require.Equal(t, player, entries[0].Player)
		}
		require.Empty(t, append(importer.traces(t), moderator.traces(t)...))
	})
}

func TestAnEraseHoldsUpToTheLastInstantOfAReplace(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) { // an erase at the fence waits a second
		slow := &ranktest.SlowStore{Store: memstore.New()}
		d := newFixture(t, slow.Store, `{"shards":2}`)
		importer := d.idleOn(slow)
		var erased, read atomic.Bool
		slow.AtEveryCommit(func() {
			if erased.Store(read.Load()); erased.Load() { // any earlier, it comes before the replace
				assert.NoError(t, d.erase("ann", ""))
				d.describe("ann", rank.Description{Meta: []byte(`{"a":1}`)})
			}
		}, func(arm func()) {
			erased.Store(false)
			read.Store(false)
			d.describe("ann", rank.Description{Name: new("Ann")})
			arm()
			body := io.MultiReader(onRead(func() { read.Store(true) }), strings.NewReader("player,score\nann,20\nbo,10\n"))
			_, err := importer.transfer.Import(t.Context(), d.name, body, transfer.Request{Replace: true})
			require.NoError(t, err)
			if erased.Load() {
				require.NoError(t, d.post("ann", 1))
				require.Equal(t, `bo 10, ann 1 {"a":1}`, d.top())
			}
		})
	})
}

// onRead is an empty part of a file that calls a function when it is read.
type onRead func()

func (do onRead) Read([]byte) (int, error) {
	do()
	return 0, io.EOF
}

func TestAReplaceIsUnderWayWhileItsFileArrives(t *testing.T) {
	t.Parallel()
	d := newFixture(t, memstore.New(), `{}`)
	d.add("player,score\nann,1\n")
	body := io.MultiReader(onRead(func() {
		assert.NoError(t, d.erase("ann", ""))
		d.describe("bo", rank.Description{Meta: []byte(`{"b":2}`)})
	}), strings.NewReader("player,score,meta\nann,2,{}\nbo,1,{}\n"))
	_, err := d.transfer.Import(t.Context(), d.name, body, transfer.Request{Replace: true})
	require.NoError(t, err)
	require.Equal(t, `bo 1 {"b":2}`, d.top())
}

func TestAReplaceThatFailsOrDiesLeavesNothingOfWhoWasErased(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		s := &recorder{Store: site()}
		d := newFixture(t, s, `{"shards":2}`)
		for _, dies := range []bool{false, true} {
			require.NoError(t, d.post("gone", 1))
			var away atomic.Bool
			importer := d.on(&hookedStore{Store: s, read: func(queries []store.Query) error {
				if away.Load() && (dies || len(queries) > 100) {
					return errors.New("the store is away")
				}
				return nil
			}})
			require.Error(t, importer.replaceWithMidway("player,score\ngone,5\n", func() {
				assert.NoError(t, d.erase("gone", ""))
				away.Store(true)
			}))
			if dies {
				d.clock.Advance(2 * time.Hour)
				require.NoError(t, d.RunDueTasks(t.Context()))
			}
			require.Empty(t, s.traces(t))
			require.NoError(t, errors.Join(d.post("gone", 1), d.erase("gone", "")))
			require.Empty(t, s.traces(t))
		}
	})
}

func TestAReplaceThatTakesTooLongFails(t *testing.T) {
	t.Parallel()
	d := newFixture(t, memstore.New(), `{}`)
	d.add("player,score\nann,1\nbo,1\n")
	body := io.MultiReader(onRead(func() {
		assert.NoError(t, d.erase("ann", ""))
		d.clock.Advance(2 * time.Hour)
		assert.NoError(t, d.RunDueTasks(t.Context()))
	}), strings.NewReader("player,score\nann,2\n"))
	_, err := d.transfer.Import(t.Context(), d.name, body, transfer.Request{Replace: true})
	require.ErrorContains(t, err, "took more than 2h")
	require.Equal(t, "bo 1", d.top())
}

func TestAReplaceThatIsOvertakenFailsAndLosesNothing(t *testing.T) {
	t.Parallel()
	for name, overtake := range map[string]func(fixture){
		"by a replace": func(d fixture) { d.replace("player,score\nbo,0\n") },
		"by a reset":   func(d fixture) { assert.NoError(d.t, d.Reset(ctx, d.name)) },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				slow := &ranktest.SlowStore{Store: memstore.New()}
				d := newFixture(t, slow.Store, `{"shards":2}`)
				importer := d.idleOn(slow)
				var came, failed atomic.Bool
				slow.AtEveryCommit(func() {
					overtake(d)
					d.describe("bo", rank.Description{Name: new("Kind")})
					came.Store(true)
				}, func(arm func()) {
					came.Store(false)
					d.describe("bo", rank.Description{Name: new("")})
					arm()
					_, err := importer.try("player,score,name\nbo,0,Rude\n", transfer.Request{Replace: true})
					if err != nil {
						require.True(t, rank.HasCode(err, rank.CodeClosed), err)
						require.ErrorContains(t, err, "reset or replaced")
						failed.Store(true)
					}
					if came.Load() {
						require.NoError(t, d.post("bo", 1))
						require.Equal(t, "bo 1 Kind", d.top())
					}
				})
				require.True(t, failed.Load())
			})
		})
	}
}

func TestAReplaceThatFailsLeavesAnotherItsErasures(t *testing.T) {
	t.Parallel()
	d := newFixture(t, memstore.New(), `{}`)
	d.add("player,score\nann,1\nbo,1\n")
	require.NoError(t, d.replaceWithMidway("player,score\nann,3\nbo,2\ncy,1\n", func() {
		body := io.MultiReader(onRead(func() { assert.NoError(t, d.erase("ann", "")) }), strings.NewReader("no header"))
		_, err := d.transfer.Import(t.Context(), d.name, body, transfer.Request{Replace: true})
		assert.True(t, rank.HasCode(err, sheet.CodeInvalidCSV), err)
		assert.NoError(t, d.erase("bo", ""))
	}))
	require.Equal(t, "cy 1, filler 0", d.top())
}

func TestAReplaceWhoseCallerLeavesAtTheEndKeepsNothingOfWhoWasErased(t *testing.T) {
	t.Parallel()
	s := &recorder{Store: memstore.New()}
	d := newFixture(t, s, `{}`)
	require.NoError(t, d.post("gone", 1))
	canceled, cancel := context.WithCancel(t.Context())
	require.NoError(t, d.Replace(canceled, d.name, func(*rank.Draft) error {
		defer cancel()
		return d.erase("gone", "")
	}))
	require.Empty(t, s.traces(t))
}
