package transfer_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

func mapped(columns ...string) sheet.Options { return sheet.Options{Map: columns} }

// standings spells the default table as "ann 30, bo 20", followed by the unranked.
func (d fixture) standings() string {
	d.t.Helper()
	var rows []string
	for _, e := range d.entries(rank.Table{}) {
		rows = append(rows, strings.TrimSpace(fmt.Sprint(e.Player, " ", e.Score, " ", string(e.Details))))
	}
	unranked, err := d.Page(ctx, d.name, rank.View{Unranked: true})
	require.NoError(d.t, err)
	for _, e := range unranked.Entries {
		rows = append(rows, e.Player+" "+e.Status)
	}
	return strings.Join(rows, ", ")
}

func TestResultsGoInAsTheyWereSaved(t *testing.T) {
	t.Parallel()
	site := newFixture(t, memstore.New(), `{}`)
	for name, c := range map[string]struct {
		settings, file, want, refusal string
		options                       sheet.Options
		skipped, players              int
	}{
		"headings": {file: "Pos,Team,Played,Points\n1,Owls,4,12\n2,Larks,4,5", want: "Owls 12, Larks 5"},
		"total":    {file: "player,score\nMo,7\nKit,9\nTotal,16", want: "Kit 9, Mo 7", skipped: 1},
		"no-total": {file: "player,score\nMo,7\nKit,9\nTotal,17", want: "Total 17, Kit 9, Mo 7"},
		"times": {
			settings: `"order":"asc","operator":"best","decimals":3`, file: "player,score\nMo,1:02.125\nKit,58.4\nLu,1:00:09", want: "Kit 58.4, Mo 62.125, Lu 3609",
		},
		"no-result":  {settings: `"order":"asc","decimals":1`, file: "player,score\nMo,70.5\nKit,DNF\nLu,-\nJo,", want: "Mo 70.5, Kit DNF", skipped: 2},
		"money":      {settings: `"decimals":2`, file: "player,score\nMo,\"$2,400.25\"\nKit, $-  \nLu,($15.00)", want: "Mo 2400.25, Kit 0, Lu -15"},
		"currencies": {settings: `"decimals":2`, file: "player,score\nMo,$2\nKit,£3", refusal: "line 3: .* one currency"},
		"par":        {settings: `"order":"asc"`, file: "player,score\nMo,+1\nKit,E\nLu,-5", want: "Lu -5, Kit 0, Mo 1"},
		"halves":     {settings: `"decimals":1`, file: "player,score\nMo,6½\nKit,6", want: "Mo 6.5, Kit 6"},
		"out-of":     {settings: `"decimals":2`, file: "player,score\nMo,12.00 / 20\nKit,15.00 / 20", want: "Kit 15, Mo 12"},
		"index":      {file: ",player,score\n0,Mo,8\n1,Kit,3", want: "Mo 8, Kit 3"},
		"ranks":      {file: "Rank,Player,Score\n1,Mo,71\n2,Kit,74", refusal: "line 2: the file's ranks run against the board's order"},
		"no-ranks":   {file: "Rank,Player,Score\n1,Mo,71\n2,Kit,74", options: sheet.Options{Ignore: []string{"rank"}}, want: "Kit 74, Mo 71"},
		"namesakes":  {file: "player,score\nJo Wu,10\nMo,25\nJo Wu,20", want: "Jo Wu 30, Mo 25", players: 2},
		"thousands":  {settings: `"decimals":2`, file: "player,score\nMo,2.500\nKit,640", refusal: "line 2: .* decimal=point .* decimal=comma"},
		"tiebreak": {
			settings: `"decimals":1,"tiebreak":[{"name":"sb","order":"desc","decimals":2}]`, file: "player,score,tiebreak\nKit,3.5,9\nMo,3.5,9.75", want: "Mo 3.5, Kit 3.5",
		},
		"medals": {
			settings: `"tiebreak":[{"name":"a","order":"desc"},{"name":"b","order":"desc"}]`, file: "Country,Gold,Silver,Bronze\nAvon,3,2,1\nBute,3,2,4",
			options: mapped("name:Country", "score:Gold", "tiebreak:Silver", "tiebreak:Bronze"), want: "Bute 3, Avon 3",
		},
		"named-tiebreaks": {settings: `"tiebreak":[{"name":"time","order":"asc"}]`, file: "Name,Time,Points\nKit,2:00,5\nMo,1:59,5", want: "Mo 5, Kit 5"},
		"details":         {settings: `"operator":"best"`, file: "player,score,details\nMo,90,{\"lap\":1}\nMo,4,{\"lap\":2}", want: `Mo 90 {"lap":1}`},
		"same-looking":    {file: "name,score\nRene\u0301e,1\nRENÉE,1\nJo\u00a0Wu,1\njo  wu,2", want: "Jo Wu 3, Renée 2", players: 2},
		"members": {
			file: "place,team,score,member name,member score\n1,Owls,12,,\n,,,mo,8\n,,,kit,4", options: mapped("name:team", "score:score"), want: "Owls 12", skipped: 2,
		},
		"rounds":   {file: "player;r 1;r 2\nMo;2;6\nKit;4;3", options: mapped("player:player", "score:r 1", "score:r 2"), want: "Mo 8, Kit 7"},
		"cut":      {settings: `"order":"asc"`, file: "player,score,status\nMo,8,finished\nKit,3,cut", want: "Mo 8, Kit cut"},
		"utf-16":   {file: "\xff\xfen\x00a\x00m\x00e\x00\t\x00p\x00t\x00s\x00\n\x00\xc9\x00\t\x007\x00", want: "É 7"},
		"nameless": {file: "name,score\nMo,1\n,2", refusal: "line 3: the row has a score but no name"},
		"blank":    {file: "name,score\nMo,\nKit,", refusal: "line 2: it has no score, and no other row has"},
	} {
		t.Run(name, func(t *testing.T) {
			d := site
			d.t = t
			d = d.create(name, "{"+c.settings+"}")
			report, err := d.try(c.file, transfer.Request{Options: c.options})
			require.Equal(t, c.want, d.standings(), err)
			if c.refusal != "" {
				require.Regexp(t, "^"+c.refusal, err)
				require.NotEmpty(t, sheet.RefusalOf(err).File.Columns)
				return
			}
			require.Equal(t, c.skipped, report.Skipped.Count)
			if c.players != 0 {
				require.Contains(t, report.Message, fmt.Sprintf("%d rows were %d players", report.Rows, c.players))
			}
		})
	}
}

func TestASpreadsheetsSerialIsADateInTheBoardsZone(t *testing.T) {
	t.Parallel()
	d := newFixture(t, memstore.New(), `{"timezone":"America/Lima","windows":[{"name":"day","every":"day"}]}`)
	d.add("player,score,at\nMo,5,46086")
	require.Len(t, d.entries(rank.Table{Period: "2026-03-05"}), 1)
}

func TestANameFindsItsPlayerOrMakesOne(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		d := newFixture(t, site(), `{"shards":3}`)
		d.add("player,score,name\nu1,1,Zoë Chen\nOwls,1,\nu2,1,Sam\nu3,1,SAM\ncheat,1,Max")
		d.patch("cheat", rank.Patch{Hidden: new(true)})

		_, err := d.try("Name,Points\nowls,5\nsam,5", transfer.Request{})
		require.ErrorContains(t, err, `line 3: the name "sam" fits the players "u2" and "u3"`)

		report := d.add("Pos,Name,Club,Points\n1,max,,90\n2,New Kid,,40\n3,zoe\u0308  CHEN,,30\n4,Zoe Chen,,20\n5,OWLS,,10\n6,U2,,5")
		require.Equal(t, "New Kid 40 New Kid, u1 31 Zoë Chen, Zoe Chen 20 Zoe Chen, Owls 11, u2 6 Sam, u3 1 SAM", d.top())
		require.Equal(t, [2]int{6, 2}, [2]int{report.Players, report.NewPlayers})
		require.Equal(t, map[sheet.Field]string{"name": "Name", "score": "Points"}, report.Columns)
		require.Equal(t, []string{"Pos", "Club"}, report.Ignored)
		zoe := []transfer.Person{{Player: "u1", Name: "Zoë Chen"}}
		require.Equal(t, []transfer.Newcomer{
			{Person: transfer.Person{Player: "Zoe Chen", Name: "Zoe Chen"}, Line: 5, Similar: zoe},
			{Person: transfer.Person{Player: "New Kid", Name: "New Kid"}, Line: 3},
		}, report.Newcomers)
		require.Equal(t, []bool{true, false, true}, []bool{report.Top[0].New, report.Top[1].New, report.Top[2].New})
		require.Equal(t, zoe, report.Top[2].Similar)

		report = d.add("player,score\nowls,1\nanna,1\nAnna,1")
		require.Equal(t, []transfer.Person{{Player: "Owls"}}, report.Newcomers[0].Similar, "ids are exact")
		require.Equal(t, []transfer.Person{{Player: "Anna"}}, report.Newcomers[1].Similar)

		d.replace("Name,Points\nZOË CHEN,2")
		require.Equal(t, "u1 2 Zoë Chen", d.top())
	})
}

func TestAnImportByNameIsResumedOnlyWhileItsNamesMeanTheSamePlayers(t *testing.T) {
	t.Parallel()
	const players = 1500
	s := memstore.New()
	d, file := newFixture(t, s, `{"shards":3}`), strings.Replace(longFile(players), "player", "name", 1)
	_, err := d.on(failingAfter(s, 2)).try(file, transfer.Request{})
	require.ErrorContains(t, err, "the import is unfinished")

	other := "other"
	for d.board().ShardOf(other) == d.board().ShardOf("p1499") {
		other += "x"
	}
	d.patch(other, rank.Patch{Description: rank.Description{Name: new("P1499")}})
	_, err = d.try(file, transfer.Request{})
	require.ErrorContains(t, err, "now means another player")
	require.NoError(t, d.Erase(ctx, d.name, other, ""))

	d.clock.Advance(time.Hour)
	preview, err := d.try(file, transfer.Request{Preview: true})
	require.NoError(t, err)
	report := d.add(file)
	require.Equal(t, report.Applied, preview.Applied)
	require.Equal(t, report.Top, preview.Top)
	require.Equal(t, players, report.NewPlayers)
	d.requireLongFile(players)
}
