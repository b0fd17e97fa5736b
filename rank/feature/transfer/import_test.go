package transfer_test

import (
	"context"
	"errors"
	"fmt"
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
	"github.com/rankcast/rankcast/rank/internal/points"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

func TestEachColumnCountsAsItsFieldDoes(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		d := newFixture(t, site(), `{"events":{"win":3},"timezone":"Asia/Seoul","shards":2,"windows":[{"name":"all"},{"name":"daily","every":"day"}]}`)
		report := d.add("player,score,event,count,id,at,segments,name,meta\n" +
			"ann,10,,,m1,2026-03-09 00:30,kr,Ann,\nann,10,,,m1,2026-03-09 00:30,kr,Ann,\nbo,,win,4,m1,,,,{\"a\":1}\nann,1\n")
		require.Equal(t, "imported 3 of 4 rows; 1 repeated the id of a score already counted; 4 rows were 2 players", report.Message)
		require.Equal(t, `bo 12 {"a":1}, ann 11 Ann`, d.top())
		yesterday := d.entries(rank.Table{Window: "daily", Period: "2026-03-09", Segment: "kr"})
		require.Len(t, yesterday, 1)
		require.EqualValues(t, "10", yesterday[0].Score)
	})
}

func TestUndatedRowsKeepTheOrderOfTheFile(t *testing.T) {
	t.Parallel()
	d := newFixture(t, memstore.New(), `{"ties":"first","operator":"latest","shards":4}`)
	d.add("player,score\nzed,9\nzed,1\nmo,1\nyo,1\nann,1\nkim,1\n")
	require.Equal(t, "zed 1, mo 1, yo 1, ann 1, kim 1", d.top())
}

func TestABadFileAppliesNothing(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		d := newFixture(t, site(), `{"shards":2,"windows":[{"name":"all"},{"name":"daily","every":"day","grace":"1h"}]}`)
		d.add("player,score,id\nann,1,m1\n")
		filler := strings.TrimPrefix(longFile(700), "player,score\n")
		var joiner strings.Builder
		for i := range 257 {
			fmt.Fprintf(&joiner, "bo,1,,,s%d\n", i)
		}
		refuses := func(first, last string, code rank.Code, message string) {
			t.Helper()
			before := d.top()
			_, err := d.try("player,score,id,at,segments\n"+first+"\n"+filler+last, transfer.Request{})
			require.True(t, rank.HasCode(err, code), err)
			require.Regexp(t, "^"+message, err.Error())
			require.Equal(t, before, d.top())
			require.Len(t, d.imports(), 1)
		}
		refuses("", "bo,1.5", sheet.CodeInvalidCSV, "line 1403: score must be a whole number")
		refuses("", ",5", sheet.CodeInvalidCSV, "line 1403: player is required")
		refuses("", "bo,5,,2027-01-01", sheet.CodeInvalidCSV, "line 1403: at is in the future")
		refuses("", "bo,5,,2026-03-08", rank.CodeClosed, "line 1403: at is in period 2026-03-08 .* final")
		refuses("", "ann,2,m1", rank.CodeIDConflict, `line 1403: id "m1" was already used`)
		refuses("bo,1,m2", "bo,2,m2", rank.CodeIDConflict, `line 1403: id "m2" was already used`)
		refuses("bo,5e15", "bo,5e15", sheet.CodeInvalidCSV, "line 1403: the player's total score must be within")
		refuses("", joiner.String(), sheet.CodeInvalidCSV, "line 1659: segments would put the player in more than 256")
		require.NoError(t, d.post("low", -points.Max))
		refuses("", "low,-1", sheet.CodeInvalidCSV, "line 1403: the player's total score must be within")

		require.Equal(t, 2, d.add("player,score\nlow,9e15\nlow,9e15\n").Applied, "the total never leaves the range")
	})
}

func TestAFileCountsOnceUnlessItIsGivenAnotherID(t *testing.T) {
	t.Parallel()
	d := newFixture(t, memstore.New(), `{}`)
	const file = "player,score\nann,\"1,000\"\n"
	_, err := d.try(file, transfer.Request{Options: sheet.Options{Decimal: "point"}})
	require.NoError(t, err)

	d.clock.Advance(1000 * time.Hour)
	require.NoError(t, d.RunDueTasks(t.Context()))
	again := d.add(file)
	require.True(t, again.AlreadyImported)
	require.Contains(t, again.Message, "already imported, on 2026-03-10T12:00:00Z")
	_, err = d.try(file, transfer.Request{Options: sheet.Options{Decimal: "comma"}})
	require.ErrorContains(t, err, `with the options {"decimal":"point"}`)
	require.Equal(t, "ann 1000", d.top())

	_, err = d.try(file, transfer.Request{ID: "week-2", Options: sheet.Options{Decimal: "point"}})
	require.NoError(t, err)
	_, err = d.try("player,score\nann,5\n", transfer.Request{ID: "week-2"})
	require.True(t, rank.HasCode(err, rank.CodeIDConflict), err)
	require.Equal(t, "ann 2000", d.top())
	require.Equal(t, "week-2", d.imports()[0].ID)
}

// failingAfter returns a store that goes away after some commits of scores, the last with its reply lost.
func failingAfter(s store.Store, commits int32) store.Store {
	var seen atomic.Int32
	away := func([]store.Query) error {
		if seen.Load() >= commits {
			return errors.New("the store is away")
		}
		return nil
	}
	return &hookedStore{Store: s, read: away, commit: func(batch store.Batch) error {
		if len(batch.Changes[0].Put) > 100 {
			seen.Add(1)
		}
		return away(nil)
	}}
}

func TestAFileSavedAgainIsNotAddedTwice(t *testing.T) {
	t.Parallel()
	d := newFixture(t, memstore.New(), `{}`)
	first, err := d.try("player,score\nann,1000\nbo,2\n", transfer.Request{})
	require.NoError(t, err)
	const again = "\ufeffScore;Player\r\n2;bo\r\n\r\n1000,0;ann\r\n"
	_, err = d.try(again, transfer.Request{})
	require.True(t, rank.HasCode(err, rank.CodeIDConflict), err)
	require.ErrorContains(t, err, first.ID)
	require.Equal(t, "ann 1000, bo 2", d.top())

	_, err = d.try("player,score\nann,2\nbo,1000\n", transfer.Request{})
	require.NoError(t, err, "these are other scores")
	_, err = d.try(again, transfer.Request{ID: "on purpose"})
	require.NoError(t, err)
	require.Equal(t, "ann 2002, bo 1004", d.top())
}

func TestAnImportCutOffSaysSoAndIsCompletedByTwoNodesAtOnce(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		const players = 3000
		d, file := newFixture(t, site(), `{"shards":3}`), longFile(players)
		_, err := d.on(failingAfter(site(), 4)).try(file, transfer.Request{})
		require.True(t, rank.HasCode(err, rank.CodeUnavailable), err)
		require.ErrorContains(t, err, "the import is unfinished")

		d.clock.Advance(1000 * time.Hour)
		_, err = d.try(file+"\n", transfer.Request{Append: true})
		require.True(t, rank.HasCode(err, rank.CodeIDConflict), "the file was saved again: %v", err)
		require.ErrorContains(t, err, "id=NAME")
		_, err = d.try("player,score\np1,0\n", transfer.Request{ID: "other"})
		require.NoError(t, err)
		cut := d.imports()[0]
		require.False(t, cut.Finished, "the unfinished are listed first")
		require.True(t, 0 < cut.Done && cut.Done < cut.Rows, cut)

		var applied atomic.Int64
		var nodes sync.WaitGroup
		for _, node := range []fixture{d, d.on(site())} {
			nodes.Go(func() {
				if report, err := node.try(file, transfer.Request{}); assert.NoError(t, err) {
					assert.True(t, report.Finished)
					applied.Add(int64(report.Applied))
				}
			})
		}
		nodes.Wait()
		require.EqualValues(t, 2*players-cut.Done, applied.Load())
		d.requireLongFile(players)
		require.True(t, d.imports()[0].Finished && d.imports()[1].Finished)
	})
}

// midway returns a request that runs do once, between two rounds.
func midway(do func()) transfer.Request {
	once := sync.OnceFunc(do)
	return transfer.Request{Progress: func(done, _ int) {
		if done > 0 {
			once()
		}
	}}
}

func TestACanceledImportSaysThatItIsUnfinished(t *testing.T) {
	t.Parallel()
	d, file := newFixture(t, memstore.New(), `{}`), longFile(1000)
	canceled, cancel := context.WithCancel(t.Context())
	_, err := d.transfer.Import(canceled, d.name, strings.NewReader(file), midway(cancel))
	require.ErrorIs(t, err, context.Canceled)
	require.True(t, rank.HasCode(err, rank.CodeStopping), err)
	require.ErrorContains(t, err, "the import is unfinished")
	d.add(file)
	d.requireLongFile(1000)
}

func TestTheBoardMayChangeDuringAnImport(t *testing.T) {
	t.Parallel()
	d := newFixture(t, memstore.New(), `{}`)
	put := func(settings string) func() {
		return func() {
			_, _, err := d.PutBoard(ctx, d.name, ranktest.JSON(settings))
			assert.NoError(t, err)
		}
	}
	_, err := d.try(longFile(1000), midway(put(`{"closes_at":"2026-03-01T00:00:00Z"}`)))
	require.True(t, rank.HasCode(err, rank.CodeClosed), err)
	require.ErrorContains(t, err, "the import is unfinished: line 602")
	put(`{"closes_at":"2027-01-01T00:00:00Z"}`)()
	report, err := d.try(longFile(1000), midway(put(`{"title":"Cup"}`)))
	require.NoError(t, err)
	require.Equal(t, "imported 1400 of 2000 rows; 600 had been imported already; 2000 rows were 1000 players", report.Message)
	d.requireLongFile(1000)

	d = d.create("other", `{}`)
	report, err = d.try(longFile(1000)+"max,1\nlast,1\n", midway(func() { assert.NoError(t, d.post("max", points.Max)) }))
	require.NoError(t, err)
	require.True(t, report.Finished)
	require.Contains(t, report.Message, "imported 2001 of 2002 rows; the board refused 1, such as line 2002: the player's total")

	_, err = d.try(longFile(900), midway(func() {
		_, err := d.try("player,score\nann,1", transfer.Request{Replace: true})
		assert.NoError(t, err)
	}))
	require.ErrorContains(t, err, "reset or replaced during the import")
	require.Equal(t, "ann 1", d.top())
}

func TestAPlayerWhoNeverStopsScoringElsewhereDoesNotHoldUpAnImport(t *testing.T) {
	t.Parallel()
	s := memstore.New()
	d := newFixture(t, s, `{}`)
	var posted int
	contended := &contendedStore{Store: s, first: func() {
		posted++
		assert.NoError(t, d.post("hot", 1))
	}}
	require.Equal(t, 41, d.on(contended).add(longFile(20)+"hot,1000\n").Applied)
	require.Regexp(t, fmt.Sprintf("^hot %d, p19 38", 1000+posted), d.top())
}

func TestAReplaceIsWholeOrAbsent(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		d := newFixture(t, site(), `{"shards":2}`)
		d.add("player,score\nann,1\n")
		_, err := d.on(failingAfter(site(), 2)).try(longFile(1500), transfer.Request{Replace: true})
		require.True(t, rank.HasCode(err, rank.CodeUnavailable), err)
		_, err = d.try(longFile(1500)+"bo,x\n", transfer.Request{Replace: true})
		require.True(t, rank.HasCode(err, sheet.CodeInvalidCSV), err)
		require.Equal(t, "ann 1", d.top())
		require.Len(t, d.imports(), 1)

		for range 2 {
			d.replace(longFile(1500))
			d.requireLongFile(1500)
			require.NoError(t, d.post("p7", 5))
		}
		require.True(t, d.add(longFile(1500)).AlreadyImported)
	})
}

func TestAReplaceKeepsWhatModeratorsDecidedAndWhatTheFileLeavesOut(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		d := newFixture(t, site(), `{"shards":2,"submit":"scores"}`)
		d.add("player,score,name,meta\nann,1,Ann,{\"a\":1}\ncheat,99\naway,98\nrude,2,Rude\n")
		for _, player := range []string{"cheat", "away", "unseen", "banned"} {
			d.patch(player, rank.Patch{Hidden: new(true)})
		}
		d.patch("rude", rank.Patch{Description: rank.Description{Name: new("Kind")}})

		d.replace("player,score\nann,5\ncheat,90\nrude,3\nunseen,80\n")
		own, err := d.Prepare(d.board(), &rank.Score{Player: "rude", Score: "1", Own: true, Description: rank.Description{Name: new("Rude")}}, rank.Nothing)
		require.NoError(t, err)
		require.NoError(t, d.Do(ctx, d.board(), own))
		require.Equal(t, `ann 5 Ann{"a":1}, rude 4 Kind`, d.top())

		d.replace("player,score,name\nann,6,\ncheat,91,\n")
		require.NoError(t, d.post("away", 50))
		require.NoError(t, d.post("banned", 50)) // hidden before any score, and in no file
		require.Equal(t, `ann 6 {"a":1}`, d.top())
		d.patch("cheat", rank.Patch{Hidden: new(false)})
		d.replace("player,score\ncheat,92\n")
		require.Equal(t, "cheat 92", d.top())
	})
}

func TestAnExportIsAddedToScoresOnlyOnRequest(t *testing.T) {
	t.Parallel()
	d := newFixture(t, memstore.New(), `{"shards":2,"windows":[{"name":"daily","every":"day"}]}`)
	d.add("player,score\nann,5\n")
	file := d.export(rank.Table{})
	d.clock.Advance(24 * time.Hour) // the scores of a past period would double too
	_, err := d.try(file, transfer.Request{})
	require.Regexp(t, "mode=replace.*mode=append", err)
	d.clock.Advance(-24 * time.Hour)
	_, err = d.try(file, transfer.Request{Append: true})
	require.NoError(t, err)
	require.True(t, d.add(file).AlreadyImported)
	require.Equal(t, "ann 10", d.top())

	require.Equal(t, 1, d.create("empty", `{}`).add(file).Applied)
	best := d.create("best", `{"operator":"best"}`)
	require.NoError(t, best.post("ann", 1))
	require.Equal(t, 1, best.add(file).Applied)
}

func TestAModeratorsNameOutranksTheFileOfAReplace(t *testing.T) {
	t.Parallel()
	d := newFixture(t, memstore.New(), `{}`)
	d.add("player,score,name\nann,2,Ann\nrude,1,Rude\n")
	d.patch("rude", rank.Patch{Description: rank.Description{Name: new("Kind")}})
	d.replace("player,score,name\nann,4,Anna\nrude,3,Rude\n")
	require.Equal(t, "ann 4 Anna, rude 3 Kind", d.top())
}

func TestAReplaceKeepsWhoIsHiddenUpToItsLastInstant(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		d := newFixture(t, site(), `{}`)
		d.patch("cleared", rank.Patch{Hidden: new(true)})
		var listed atomic.Bool
		moderate := sync.OnceFunc(func() {
			d.patch("cheat", rank.Patch{Hidden: new(true)})
			d.patch("cleared", rank.Patch{Hidden: new(false)})
		})
		// The moderator acts at the first read after that of the hidden players.
		late := &hookedStore{Store: site(), read: func(queries []store.Query) error {
			if listed.Load() {
				moderate()
			} else if len(queries) > 0 && queries[0].Op == store.Range && strings.Contains(queries[0].Table.Name, "hidden") {
				listed.Store(true)
			}
			return nil
		}}
		d.on(late).replace("player,score\ncheat,99\ncleared,5\n")
		require.Equal(t, "cleared 5", d.top())
	})
}

// describe is a PATCH. During a swap, it either makes the swap start again or comes after it.
func (d fixture) describe(player string, description rank.Description) {
	patch := rank.Patch{Description: description}
	assert.NoError(d.t, d.WithBoard(ctx, d.name, func(b *rank.Board) error {
		_, err := d.Patch(ctx, b.Name, player, patch)
		return err
	}))
}

func TestAReplaceKeepsWhatIsPatchedUpToItsLastInstant(t *testing.T) {
	t.Parallel()
	synctest.Test(t, patchAtEveryCommit) // a patch at the fence waits a second
}

func patchAtEveryCommit(t *testing.T) {
	slow := &ranktest.SlowStore{Store: memstore.New()}
	d := newFixture(t, slow.Store, `{"shards":2,"submit":"scores"}`)
	importer := d.idleOn(slow)
	var patched atomic.Bool
	slow.AtEveryCommit(func() {
		d.describe("rude", rank.Description{Name: new("Kind")})
		d.describe("ann", rank.Description{Meta: []byte(`{"a":2}`)})
		d.describe("bo", rank.Description{Name: new(""), Meta: []byte(`{}`)})
		patched.Store(true)
	}, func(arm func()) {
		patched.Store(false)
		d.describe("rude", rank.Description{Name: new("")})
		d.describe("ann", rank.Description{Meta: []byte(`{"a":1}`)})
		d.describe("bo", rank.Description{Name: new("Bob"), Meta: []byte(`{"b":1}`)})
		arm()
		importer.replace("player,score,name\nrude,3,Rude\nann,2,Ann\nbo,1,\n")
		if !patched.Load() {
			return
		}
		own, err := d.Prepare(d.board(), &rank.Score{Player: "rude", Score: "1", Own: true, Description: rank.Description{Name: new("Rude")}}, rank.Nothing)
		require.NoError(t, err)
		require.NoError(t, d.Do(ctx, d.board(), own))
		require.Equal(t, `rude 4 Kind, ann 2 Ann{"a":2}, bo 1`, d.top())
	})
}

func TestAReplaceKeepsManyLateRenamesAndAnEarlierMeta(t *testing.T) {
	t.Parallel()
	d := newFixture(t, memstore.New(), `{}`)
	d.describe("p0", rank.Description{Meta: []byte(`{"old":1}`)})
	const players = 700 // more than one op of the import has
	var file strings.Builder
	file.WriteString("player,score,meta\n")
	for i := range players {
		fmt.Fprintf(&file, "p%d,1,{}\n", i)
	}
	require.NoError(t, d.replaceWithMidway(file.String(), func() {
		for i := range players {
			d.describe(fmt.Sprint("p", i), rank.Description{Name: new("Kind")})
		}
	}))
	require.Equal(t, players, strings.Count(d.top(), "Kind"))
	require.Contains(t, d.top(), `p0 1 Kind{"old":1}`)
}
