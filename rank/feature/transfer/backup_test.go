package transfer_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

func (d fixture) backup() string {
	d.t.Helper()
	var file strings.Builder
	require.NoError(d.t, d.transfer.ExportScores(ctx, d.name, sheet.CSV, &file))
	return file.String()
}

func TestARestoreIntoAnEmptyBoardLosesNoScoreThatIsPostedMeanwhile(t *testing.T) {
	t.Parallel()
	s := memstore.New()
	site := fixture{t: t, clock: ranktest.NewClock(t, "2026-03-10T12:00:00Z")}.idleOn(s).create("cup", `{"history":"all"}`)
	require.NoError(t, site.post("ann", 5))
	file, outcomes := site.backup(), map[string]bool{}
	for step := int32(1); ; step++ { // the score comes after so many of the restore's commits
		d := site.create(fmt.Sprint("b", step), `{"history":"all"}`)
		var commits atomic.Int32
		_, err := d.idleOn(&hookedStore{Store: s, commit: func(store.Batch) error {
			if commits.Add(1) == step {
				assert.NoError(t, d.post("bo", 1))
			}
			return nil
		}}).try(file, transfer.Request{})
		if commits.Load() < step {
			break
		}
		if outcomes[d.top()] = true; err != nil {
			require.True(t, rank.HasCode(err, rank.CodeHasScores), err)
		}
	}
	require.Equal(t, map[string]bool{"bo 1": true, "ann 5, bo 1": true}, outcomes)
}

func TestABackupsLockedNameOutranksOnlyAnUnlockedOne(t *testing.T) {
	t.Parallel()
	d := newFixture(t, memstore.New(), `{"history":"all"}`)
	d.add("player,score\nann,2\nann,2\nbo,1")
	d.patch("ann", rank.Patch{Description: rank.Description{Name: new("Saved")}})
	d.patch("bo", rank.Patch{Description: rank.Description{Name: new("Saved")}})
	other := d.create("other", `{"history":"all"}`)
	other.add("player,score,name\nann,1,Old")
	other.patch("bo", rank.Patch{Description: rank.Description{Name: new("Newer")}})
	other.replace(d.backup())
	require.Equal(t, "ann 4 Saved, bo 1 Newer", other.top())
}

func TestAnImportThatReplacesAnotherGoesOnWhenItsCallerLeaves(t *testing.T) {
	t.Parallel()
	d := newFixture(t, memstore.New(), `{"history":"all"}`)
	canceled, cancel := context.WithCancel(t.Context())
	request := midway(cancel)
	request.Replaces = d.add("player,score\nann,1").ID
	_, err := d.transfer.Import(canceled, d.name, strings.NewReader(longFile(400)), request)
	require.NoError(t, err)
	require.Error(t, canceled.Err())
	d.requireLongFile(400)
}

func TestTheListOfImportsHasNothingOfARefusedRow(t *testing.T) {
	t.Parallel()
	d := newFixture(t, memstore.New(), `{}`)
	request := transfer.Request{Progress: func(int, int) {
		_, err := d.try("player,score,id\nann,1,ann-lap", transfer.Request{ID: "first"})
		assert.NoError(t, err)
	}}
	report, err := d.try("player,score,id\nann,2,ann-lap", request)
	require.NoError(t, err)
	require.Contains(t, report.Refusal, `line 2: id "ann-lap" was already used`)
	listed := fmt.Sprint(d.imports())
	require.Contains(t, listed, "line 2: id_conflict")
	require.NotContains(t, listed, "ann")
}

func TestTheReplySaysThatATotalCountsAsAPlayer(t *testing.T) {
	t.Parallel()
	d := newFixture(t, memstore.New(), `{}`)
	require.Contains(t, d.add("Name,Points\nMo,7\nKit,9\nTotal,17").Message, "line 4 is labelled as a total, but counts as a player")
}

func TestRowsThatWereReadAheadFollowNewDecimals(t *testing.T) {
	t.Parallel()
	d := newFixture(t, memstore.New(), `{"history":"all"}`)
	_, err := d.try("player,score\nann,2", transfer.Request{Progress: func(int, int) { d.create(d.name, `{"decimals":1}`) }})
	require.NoError(t, err)
	require.EqualValues(t, 1, d.board().Decimals)
	require.EqualValues(t, "2", d.entries(rank.Table{})[0].Score)
}
