package sheet_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func open(file string, options sheet.Options, target sheet.Target) (*sheet.File, error) {
	return sheet.Open(context.Background(), io.NewSectionReader(strings.NewReader(file), 0, int64(len(file))), options, target)
}

// readAll returns a file's rows without their lines, and the reader at its end.
func readAll(file string, options sheet.Options, target sheet.Target) (rows []sheet.Row, r *sheet.Reader, err error) {
	f, err := open(file, options, target)
	if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	for r = f.Rows(); ; {
		row, err := r.Read()
		if errors.Is(err, io.EOF) {
			return rows, r, nil
		} else if err != nil {
			return nil, nil, f.Explain(err)
		}
		if row.Line = 0; row.At != nil {
			row.At = new(row.At.UTC())
		}
		rows = append(rows, row)
	}
}

// read reads a file for a board with three decimals.
func read(file string, options sheet.Options, zone string) ([]sheet.Row, error) {
	location, err := time.LoadLocation(zone)
	if err != nil {
		return nil, err
	}
	rows, _, err := readAll(file, options, sheet.Target{Settings: &rank.Settings{Decimals: 3, Order: rank.OrderDesc}, Zone: location})
	return rows, err
}

func mustRead(t *testing.T, file string, options sheet.Options) []sheet.Row {
	t.Helper()
	rows, err := read(file, options, "Europe/Berlin")
	require.NoError(t, err)
	return rows
}

func encoded(t *testing.T, text, name string) string {
	t.Helper()
	encoding, err := htmlindex.Get(name)
	require.NoError(t, err)
	text, err = encoding.NewEncoder().String(text)
	require.NoError(t, err)
	return text
}

const clean = `player,score,name,at
ann,1234,Zoë,2026-03-08T09:00:00Z
bo,-7.5,"Bo, Jr",2026-03-13T23:00:00Z
cy,1234567.25,,
`

func TestFilesAsPeopleSaveThemReadLikeTheCleanOne(t *testing.T) {
	t.Parallel()
	want := mustRead(t, clean, sheet.Options{})
	require.Equal(t, []sheet.Row{
		{Player: "ann", Score: "1234", Name: "Zoë", At: new(time.Date(2026, 3, 8, 9, 0, 0, 0, time.UTC))},
		{Player: "bo", Score: "-7.5", Name: "Bo, Jr", At: new(time.Date(2026, 3, 13, 23, 0, 0, 0, time.UTC))},
		{Player: "cy", Score: "1234567.25"},
	}, want)

	edit := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	dated := func(first, second string) string {
		return edit("2026-03-08T09:00:00Z", first, "2026-03-13T23:00:00Z", second)
	}
	german := "Player;Score;Name;At\r\nann;1.234;Zoë;08.03.2026 10:00\r\nbo;-7,50;Bo, Jr;14.03.2026\r\ncy;1.234.567,25;;\r\n"
	for name, file := range map[string]string{
		"a byte-order mark":            "\ufeff" + clean,
		"a mark before a quote":        "\ufeff" + edit("player", `"player"`),
		"CRLF":                         edit("\n", "\r\n"),
		"CR":                           edit("\n", "\r"),
		"no last line break":           strings.TrimSpace(clean),
		"German Excel":                 german,
		"a sep line":                   "\ufeffsep=;\r\n" + german,
		"a sep line in quotes":         "\"SEP=;\"\n" + german,
		"tabs":                         edit(`"Bo, Jr"`, "Bo, Jr", ",", "\t"),
		"bars":                         edit(`"Bo, Jr"`, "Bo, Jr", ",", " | "),
		"a loud header":                edit("player,score,name,at", " PLAYER ,\u00a0Score,Name , A t"),
		"a title":                      "Spring cup: \"player, of the year\",,,\nScore sheet; 2026\n\n,,,\n" + clean,
		"a title with an open quote":   "\"The big one\n" + clean,
		"empty rows":                   edit("\n", "\n\n , ,,\n \n"),
		"empty columns":                edit("\n", ",,\n"),
		"empty columns at the left":    "," + edit("\n", "\n,"),
		"short rows":                   edit(",,\n", "\n"),
		"spaces after commas":          edit(`"Bo, Jr"`, `"Bo, Jr"`, ",", ", "),
		"thousands settled further on": edit(",1234,", `,"1,234",`, "1234567.25", `"1,234,567.25"`),
		"French thousands":             strings.NewReplacer("1.234.567", "1\u202f234\u202f567", "1.234", "1\u00a0234").Replace(german),
		"Swiss thousands":              edit("1234567", "1'234'567", "1234", "1’234"),
		"Indian thousands":             edit("1234567.25", `"12,34,567.25"`),
		"signs and zeros":              edit("-7.5", "−07.500", "1234,", "+1234.00,"),
		"quoted decimal commas":        edit("1234,", "1.234,", "-7.5", `"–7,5"`, "1234567.25", `"1234567,25"`),
		"an export's own columns":      edit("player,", "rank,player,", "ann,", "2,ann,", "bo,", "3,bo,", "cy,", "1,cy,"),
		"local times":                  dated("2026-03-08 10:00", "2026-03-14"),
		"offsets":                      dated("2026-03-08 04:00:00.000-05", "2026-03-14 04:30 +0530"),
		"UTC":                          dated("2026/3/8 9:00 UTC", `"Fri, 13 Mar 2026 23:00:00 GMT"`),
		"American dates":               dated("3/8/26 10:00\u202fAM", "3/14/2026 12:00:00 am"),
		"British dates":                dated("08/03/2026 10:00", "14/03/2026"),
		"months by name":               dated(`"March 8th, 2026 at 10:00"`, "14-Mar-26"),
		"a weekday first":              dated("Sun Mar 8 10:00:00 2026", "Sat Mar 14 2026"),
		"JavaScript's dates":           dated("Sun Mar 08 2026 09:00:00 GMT+0000 (Greenwich Mean Time)", "20260314"),
		"German and Japanese dates":    dated("8. März 2026 10:00", "２０２６年3月14日"),
		"a spreadsheet's serials":      dated("46089.4166666667", "46095"),
		"a heading on two lines":       edit("score", "\"Score\n(pts)\""),
		"an index and notes":           edit("player,", ",player,", ",at\n", ",at,Notes\n", "ann,", "0,ann,", "bo,", "1,bo,", "cy,", "2,cy,", "09:00:00Z", "09:00:00Z,\"late,\nwet, cold\""),
		"Unix times":                   dated("1772960400", "1773442800000"),
	} {
		t.Run(name, func(t *testing.T) { require.Equal(t, want, mustRead(t, file, sheet.Options{})) })
	}
	for _, name := range []string{"windows-1252", "macintosh", "utf-16be"} {
		require.Equal(t, want, mustRead(t, encoded(t, german, name), sheet.Options{Encoding: name}), name)
	}
	for _, name := range []string{"utf-16le", "utf-16be", "utf-8"} {
		for _, given := range []string{"", "UTF-16", "windows-1252"} {
			require.Equal(t, want, mustRead(t, encoded(t, "\ufeff"+german, name), sheet.Options{Encoding: given}), "the mark of %s outranks %q", name, given)
		}
	}
}

func TestTheUserSaysWhatAFileLeavesOpen(t *testing.T) {
	t.Parallel()
	const file = "player,score,at,Team Name\nann,\"1,234\",3/4/2026,\"two\nlines\"\n"
	for want, options := range map[string]sheet.Options{
		"1234 April":  {Decimal: "point", Dates: "dmy", Ignore: []string{"team name"}},
		"1.234 March": {Decimal: "comma", Dates: "mdy", Ignore: []string{"Team Name"}},
	} {
		row := mustRead(t, file, options)[0]
		require.Equal(t, want, fmt.Sprint(row.Score, " ", row.At.Month()))
	}
}

func TestOtherCellsAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	rows := mustRead(t, "player\tscore\tTie-break\tname\tmeta\tsegments\tat\n"+
		"ann\t61.5\t1 000\t'tis Ann \"Ace\"\t{\"flag\":\"kr\"}\tkr, clan-red|\t8.3.2026\n"+
		"bo\t1.5E+06\t\t\t\t[\"a,b\"]\n", sheet.Options{})
	require.Equal(t, []sheet.Row{
		{
			Player: "ann", Score: "61.5", Tiebreak: "1000", Name: `'tis Ann "Ace"`, Meta: `{"flag":"kr"}`, Segments: []string{"kr", "clan-red"},
			At: new(time.Date(2026, 3, 7, 23, 0, 0, 0, time.UTC)),
		},
		{Player: "bo", Score: "1.5e06", Segments: []string{"a,b"}},
	}, rows)
	require.EqualValues(t, "61.234", mustRead(t, "player,score\nann,61.234", sheet.Options{})[0].Score)
}

func TestTimesAroundAChangeOfClocks(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ zone, cell, want string }{
		{"America/Santiago", "2026-09-06", "2026-09-06T04:00:00Z"}, // a day with no midnight
		{"Europe/Berlin", "2026-03-29 02:30", "2026-03-29T01:30:00Z"},
		{"Europe/Berlin", "2026-03-29 12:00", "2026-03-29T10:00:00Z"},
		{"Europe/Berlin", "2026-10-25 02:30", "2026-10-25T00:30:00Z"},
		{"Europe/Berlin", "2026-10-25 03:00", "2026-10-25T02:00:00Z"},
	} {
		rows, err := read("player,score,at\nann,1,"+c.cell, sheet.Options{}, c.zone)
		require.NoError(t, err)
		require.Equal(t, c.want, rows[0].At.Format(time.RFC3339), c)
	}
}

func TestARefusalNamesTheLineTheCauseAndTheCure(t *testing.T) {
	t.Parallel()
	const head, dated = "player,score\n", "player,score,at\n"
	for _, c := range []struct {
		file, want string
		options    sheet.Options
	}{
		{file: "\ufeff\n,,\n", want: "the file is empty"},
		{file: "ann,30\nbo,20\n", want: `line 1: .* the file has no header, .* map=name:#1 map=score:#2`},
		{file: "Cup, 2026\nWho;Haul\nann;3", want: `line 2: .* the columns are "Who", "Haul". .* map=name:Who map=score:Haul`},
		{file: "Name,Gun Time,Chip Time\nann,20:00,19:58", want: `line 1: any of "Gun Time", "Chip Time" could be the score; .* map=name:Name map=score:#2`},
		{file: "Runner,Driver,Points\n", want: `line 1: any of "Runner", "Driver" could be the player`},
		{file: "player;round 1;round 2\nann;3;4", want: `line 1: .* map=player:player map=score:#2 map=score:#3`},
		{file: "player,score,tiebraek\n", want: `line 1: unknown column "tiebraek"; if it is tiebreak, .* ignore=tiebraek`},
		{file: "player,score,Segmnt\n", want: `line 1: unknown column "Segmnt"`},
		{file: "player,score,Score\n", want: `line 1: any of "score", "Score" could be the score.* map=score:#2`},
		{file: "player,score,at,At\n", want: "line 1: there are two columns called at"},
		{file: head, options: sheet.Options{Map: []string{"name:player", "score:Pts"}}, want: `line 1: map names the column "Pts", but the columns are "player", "score"`},
		{file: head, options: sheet.Options{Map: []string{"name:player", "score:#3"}}, want: `line 1: map names the column "#3"`},
		{file: head, options: sheet.Options{Map: []string{"score:score"}}, want: `line 1: only the columns that map names are used`},
		{file: head + "ann,$5\nbo,€6", want: `line 3: score "€6" is not in the unit of line 2`},
		{file: head + "ann,5 km\nbo,600 m", want: `line 3: .* not in the unit`},
		{file: head + "ann,7/10\nbo,15/20", want: `line 3: .* not in the unit`},
		{file: head + "ann,85%\nbo,0.9", want: `line 3: .* has "%" on line 2 and a plain number on line 3`},
		{file: head + "ann,1:31:44.742\nbo,+22.457s", want: `line 3: .* looks like a gap`},
		{file: head + "ann,1:75", want: `line 2: score "1:75" is not a time`},
		{file: "Pos,Name,Points\n1,ann,68\nT2,bo,70\nT2,cy,70\n4,di,75", want: "line 2: the file's ranks run against the board's order: .* ignore=rank"},
		{file: "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", want: `the file is an old Excel workbook`},
		{file: clean, options: sheet.Options{Sheet: "Results"}, want: `the file is text, and has no sheets`},
		{file: "Title\r\r" + head + "\rann,5\rbo,\"1,234\"", want: `line 6: score "1,234" could be 1234 or 1.234, .* decimal=point .* decimal=comma`},
		{file: "player;score\nann;1.234", want: `line 2: score "1.234" could be 1.234 or 1234`},
		{file: "player;score;tiebreak\nann;1,5;1,234", want: `line 2: tiebreak "1,234" could be`},
		{file: "player;score\nann;1,5\nbo;2.5", want: `line 3: score "2.5" has a decimal point, but line 2 has a decimal comma`},
		{file: head + "ann,2.5", options: sheet.Options{Decimal: "comma"}, want: "line 2: .* but decimal=comma was given"},
		{file: "player,score,,\nann,1,234", want: `line 2: cell 3, "234", is in no column .* put quotes round`},
		{file: head + "ann,1.2k", want: `line 2: score "1.2k" is not a number`},
		{file: head + "ann,$3m", want: `line 2: .* not a number`},
		{file: head + "ann,(-3)", want: `line 2: .* not a number`},
		{file: head + "ann,1 23", want: "line 2: .* not a number"},
		{file: head + "ann,1.2.3", want: "line 2: .* not a number"},
		{file: head + "ann,NaN", want: "line 2: .* not a number"},
		{file: dated + "ann,1,3/4/2026\nbo,1,5/5/2026", want: "line 2: .* could be 3 April 2026 or 4 March 2026, .* dates=dmy .* dates=mdy"},
		{file: dated + "ann,1,3\u00a04\u00a02026", want: "line 2: .* could be 3 April 2026"},
		{file: dated + "ann,1,13/4/2026\nbo,1,4/13/2026", want: "line 3: .* has the month first, but line 2 has the day first"},
		{file: dated + "ann,1,2026-02-30", want: "line 2: .* not a date; write it like"},
		{file: dated + "ann,1,2026-02-03 24:30", want: "line 2: .* not a date"},
		{file: dated + "ann,1,2026-02-03 10:00 EST", want: "line 2: .* not a date"},
		{file: dated + "ann,1,4608", want: "line 2: .* not a date"},
		{file: head + "ann,1\nZo\xeb,2", want: "line 3: the text is not UTF-8; .* encoding=windows-1252"},
		{file: encoded(t, clean, "utf-16"), want: "line 1: the text is not UTF-8"},
		{file: head + "\x81,2", options: sheet.Options{Encoding: "shift_jis"}, want: "line 2: the text is not in the encoding given"},
		{file: "player,score,rank\nann,1,\"1\nbo,2,2\n", want: "line 2: cell 3 runs on into the next line; close its quote"},
		{file: head + "ann,1\n\"bo,2\n" + strings.Repeat("cy,3\n", 300_000), want: "line 3: a row from here on is over 1 MiB"},
		{file: strings.Repeat("x", 2<<20), want: "line 1: a row from here on is over 1 MiB"},
	} {
		_, err := read(c.file, c.options, "UTC")
		require.True(t, rank.HasCode(err, sheet.CodeInvalidCSV), "%.80q: %v", c.file, err)
		require.Regexp(t, "^"+c.want, err.Error())
	}
	for _, options := range []sheet.Options{{Decimal: "dot"}, {Dates: "ymd"}, {Encoding: "klingon"}, {Map: []string{"score"}}, {Map: []string{"goals:#1"}}, {Map: []string{"at:#1", "at:#2"}}} {
		_, err := read(clean, options, "UTC")
		require.True(t, rank.HasCode(err, rank.CodeInvalid), options)
	}
}
