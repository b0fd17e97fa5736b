package sheet_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
)

// spell writes rows as "Ada 10, Ben DNF", and then the lines that were skipped.
func spell(rows []sheet.Row, r *sheet.Reader) string {
	var parts []string
	for _, row := range rows {
		parts = append(parts, strings.Join(strings.Fields(fmt.Sprint(cmp.Or(row.Player, row.Name), " ", row.Score, " ", row.Tiebreak, " ", row.Status, " ", row.ID)), " "))
	}
	for _, skipped := range r.Skipped.Examples {
		parts = append(parts, fmt.Sprint("skip ", skipped.Line))
	}
	return strings.Join(parts, ", ")
}

func TestScoresAsPeopleWriteThem(t *testing.T) {
	t.Parallel()
	for want, cells := range map[string][]string{
		"-30":     {"(30)", "30-", "($30.00)", "$(30)", "-$30", "$ -30", "−30 €", "（３０）", "USD -30"},
		"1200.5":  {"$1,200.50", "1.200,50 €", "CHF 1'200.50", "R$ 1.200,50", "1 200,5 kr", "１２００．５"},
		"1200":    {"$1,200", "1.200 €", "£1,200", "1200 pts", "1200km"},
		"0":       {"$-", "$ -", "- €", "E", "Even", "0:00"},
		"4.5":     {"4½", "4 ½", "4 1/2", "4.5 / 7", "4½/7", "4,5 out of 7", "4.5%", "4,5 %"},
		"0.5":     {"½"},
		"83.45":   {"1:23.45", "1:23,45", "0:01:23.45", "12:01:23.45 AM", "1m23.45s", `1'23"45`, "83.45s"},
		"7511":    {"2:05:11", "125:11", "02:05:11 AM", "2h 05m 11s", "2h5'11\""},
		"DNF":     {"DNF", "DNF."},
		"Retired": {"Retired"},
		"skip 2":  {"", "-", "—", "--", "N/A", "n/a", "#N/A", "--:--", `\N`, "k.A."},
		"32":      {"32*", "32 †", "32[a]", "32 PB", "32(SB)", "32 Q, =WR"},
		"1145":    {"19:05 PB", "19:05 (PB)", "19:05q"},
		"NT":      {"NT"},
		"abs":     {"abs"},
	} {
		for _, cell := range cells {
			rows, r, err := readAll("player\tscore\n\t\nann\t"+cell+"\n", sheet.Options{}, sheet.Target{})
			if assert.NoError(t, err, cell) {
				assert.Equal(t, want, strings.NewReplacer("ann ", "", "skip 3", "skip 2").Replace(spell(rows, r)), cell)
			}
		}
	}
}

func TestTablesAsTheyAreKept(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		file, want, settings string
		mapped               []string
	}{
		"a race": {
			file: "Harbour 10k\n\nPlace,Bib,First Name,Last Name,Team,Event,Time\n,,,,,,(h:mm:ss)\n1,7,Ada,Lee,Harriers,10k,0:35:02\n" +
				"Place,Bib,First Name,Last Name,Team,Event,Time\n2,9,\"Mary\nAnn\",Ng,,10k,36:10.5\n,4,Cy,Orr,,10k,DNS\nTimed by hand",
			want: "Ada Lee 2102, Mary Ann Ng 2170.5, Cy Orr DNS, skip 4, skip 6, skip 10", settings: `"asc","decimals":1,"format":{"kind":"time"}`,
		},
		"golf": {
			file: "POS,PLAYER,TO PAR,R1,R2\n1,Ada,-4,70,70\nT2,Ben,E,72,72\nCUT,Cy,+9,76,77\n-,Di,WD,80,--",
			want: "Ada -4, Ben 0, Cy 9 CUT, Di WD", settings: `"asc","decimals":0,"format":{"kind":"par"}`,
		},
		"a grand prix": {
			file: "Pos,No,Driver,Team,Laps,Time/Retired,PTS\n1,4,Ada,Red,57,1:31:44.742,25\n2,9,Ben,Blue,57,+22.457s,18\nNC,3,Cy,Red,12,DNF,0",
			want: "Ada 25, Ben 18, Cy 0 NC", settings: `"desc","decimals":0`,
		},
		"chess": {
			file:   "Rk.;Name;Rtg;1;2;Pts. ;TB1;TB2\n1;Lee, Ada;2100;1;½;1,5;12,25;3\n2;Ng, Ben;1900;½;0;0,5;;1",
			mapped: []string{"name:Name", "score:pts.", "tiebreak:TB2", "tiebreak:TB1"},
			want:   "Lee, Ada 1.5 [3,12.25], Ng, Ben 0.5 [1,0]", settings: `"desc","decimals":1,"tiebreak":[{"name":"TB2","order":"desc"},{"name":"TB1","order":"desc","decimals":2}]`,
		},
		"a contest of teams": {
			file: "place,team,country,score,member name,member score\n1,Otters,NZ,30,,\n,,,,ada,20\n,,,,ben,10", mapped: []string{"name:team", "score:score"},
			want: "Otters 30, skip 3, skip 4", settings: `"desc","decimals":0`,
		},
		"sales with subtotals": {
			file: "Region, Sales Rep ,Status, Amount ($) \nN,Ada,paid,$10.33\nN,Ben,open,$20.33\nN Total,,,$30.67\nS,Cy,paid,$5.00\nS Total,,,$5.00\nGrand Total,,,$35.67\n,Average,,$11.89\n* provisional",
			want: "Ada 10.33, Ben 20.33, Cy 5, skip 4, skip 6, skip 7, skip 8, skip 9", settings: `"desc","decimals":2,"format":{"kind":"number","prefix":"$"}`,
		},
		"a team called Total": {
			file: "Team,Points\nAda,10\nBen,20\nTotal,30\nCy,5\nTotal,64", want: "Ada 10, Ben 20, Total 30, Cy 5, Total 64", settings: `"desc","decimals":0`,
		},
		"totals of regions": {
			file: "Region,Rep,Amount\nN,Ada,100\nN,Ben,200\nTotal North,,300\nS,Cy,5\nTotal: South,,5\nTotal Q1,,305", want: "Ada 100, Ben 200, Cy 5, skip 4, skip 6, skip 7", settings: `"desc","decimals":0`,
		},
		"a class's statistics": {
			file: "Student,Marks\nMax,40\nMin,10\nCy,20\nAverage,23.3\nMax,40\nMin,10\nMedian,20", want: "Max 40, Min 10, Cy 20, skip 5, skip 6, skip 7, skip 8", settings: `"desc","decimals":0`,
		},
		"players who have the sum": {
			file: "Team,Points\nAda,10\nTeetotal,10\nCy,20\nMax,40", want: "Ada 10, Teetotal 10, Cy 20, Max 40", settings: `"desc","decimals":0`,
		},
		"a tie with a team like a total": {file: "Team,Points\nAda,0\nTotal Recall,0\nSum Total,0", want: "Ada 0, Total Recall 0, Sum Total 0", settings: `"desc","decimals":0`},
		"a sum with no label":            {file: "Name,Points\nAda,10\nBen,20\n,30", want: "Ada 10, Ben 20, 30", settings: `"desc","decimals":0`},
		"French names": {
			file: "Classement;Nom;Prénom;Points\n1;LE GALL;Éloïse;3\n2;LE GALL;Marc;5", want: "Éloïse LE GALL 3, Marc LE GALL 5", settings: `"asc","decimals":0`,
		},
		"Spanish names":                {file: "Nombre;Apellido 1;Apellido 2;Puntos\nAna María;Gil;Paz;3", want: "Ana María Gil Paz 3", settings: `"desc","decimals":0`},
		"Italian names":                {file: "Cognome;Nome;Punti\nRossi;Marco;3\nNeri;Marco;2", want: "Marco Rossi 3, Marco Neri 2", settings: `"desc","decimals":0`},
		"a whole name beside its part": {file: "Name,Surname,Points\nAda Lee,LEE,3", want: "Ada Lee 3", settings: `"desc","decimals":0`},
		"a Last that is no name":       {file: "Name,Last,Points\nAda,7,3", want: "Ada 3", settings: `"desc","decimals":0`},
		"Markdown":                     {file: "| Name | Points |\n|---|---:|\n| Ada | 3 |", want: "Ada 3, skip 2", settings: `"desc","decimals":0`},
		"ranks that start again": {
			file: "Pos,Name,Time\n1,Ada,40:00\n2,Ben,41:00\n3,Cy,42:00\n1,Di,30:00\n2,Ed,31:00", want: "Ada 2400, Ben 2460, Cy 2520, Di 1800, Ed 1860", settings: `"asc","decimals":0,"format":{"kind":"time"}`,
		},
		"a large score and a third": {file: "Name,Points\nAda,3.3333333\nBen,123456789012", want: "Ada 3.3333333, Ben 123456789012", settings: `"desc","decimals":4,"round":true`},
		"an id like a total":        {file: "player,score\nAda,10\nBen,20\nTotal Recall,30\nSumme,1", want: "Ada 10, Ben 20, Total Recall 30, Summe 1", settings: `"desc","decimals":0`},
		"a total of one row":        {file: "Name,Points\nAda,10\nTotal,10", want: "Ada 10, Total 10", settings: `"desc","decimals":0`},
		"an export": {
			file: "rank,player,score,status,name,meta\n1,a,-1,,,\n2,b,-2,,,\n3,Total,-3,,,\n,c,4,late,,", want: "a -1, b -2, Total -3, c 4 late", settings: `"desc","decimals":0`,
		},
		"any status without a score": {
			file: "Name,Points,Status\nAda,3,Finished\nBen,,Gearbox\nCy,2,dq", want: "Ada 3, Ben Gearbox, Cy 2 dq", settings: `"desc","decimals":0`,
		},
		"games played":             {file: "Team,Pl,W,Pts\nAda,10,8,25\nBen,9,7,22\nCy,8,1,4", want: "Ada 25, Ben 22, Cy 4", settings: `"desc","decimals":0`},
		"a place and games played": {file: "Pl,Boat,Name,Pl,Pts\n1,Tern,Ada,3,4\n2,Gull,Ben,2,7", want: "Ada 4, Ben 7", settings: `"asc","decimals":0`},
		"money with no last zero":  {file: "Name,Amount\nAda,$1.5\nBen,$2", want: "Ada 1.5, Ben 2", settings: `"desc","decimals":2,"format":{"kind":"number","prefix":"$"}`},
		"runners who were not timed": {
			file: "Name,Chip Time\nAda,19:05\nBen,00:00:00\nNAME,CHIP TIME\nCy,0:00.00", want: "Ada 1145, skip 3, skip 4, skip 5", settings: `"asc","decimals":0,"format":{"kind":"time"}`,
		},
		"rounds whose ranks say that low wins": {
			file: "Pos,Name,R1,R2\n1,Ada,72,66\n2,Ben,70,71\n3,Cy,69,-", mapped: []string{"name:Name", "score:R1", "score:R2", "rank:Pos"},
			want: "Ada 72, Ada 66, Ben 70, Ben 71, Cy 69", settings: `"asc","decimals":0,"min_scores":2`,
		},
		"no penalty": {
			file: "Name,Penalty Time\nAda,0:00\nBen,0:10", mapped: []string{"name:Name", "score:Penalty Time"}, want: "Ada 0, Ben 10", settings: `"asc","decimals":0,"format":{"kind":"time"}`,
		},
		"a golfer who missed a round": {
			file: "Name,R1,R2,R3\nAda,+1,E,\nBen,-1,WD,", mapped: []string{"name:Name", "score:R1", "score:R2", "score:R3"},
			want: "Ada 1, Ada 0, Ben -1, Ben WD", settings: `"asc","decimals":0,"format":{"kind":"par"},"min_scores":2`,
		},
		"low points win": {file: "Rank,Name,Total\n1st,Ada,6\n2nd,Ben,7", want: "Ada 6, Ben 7", settings: `"asc","decimals":0`},
		"rounds": {
			file: "Name,2025,2026,id\nAda,3,4,a\nBen,,DNF,b\nCy,-,,c\nSum,3,4,", mapped: []string{"name:#1", "score:#2", "score:#3", "id:#4"},
			want: "Ada 3 a:1, Ada 4 a:2, Ben DNF b:2, skip 4, skip 5", settings: `"desc","decimals":0`,
		},
		"no header": {
			file: "Spring cup\nAda;1,5\nBen;2,5", mapped: []string{"name:#1", "score:#2"}, want: "Ada 1.5, Ben 2.5, skip 1", settings: `"desc","decimals":1`,
		},
		"a first row that may be a header": {
			file: "Ada,oops\nBen,0.1234567", mapped: []string{"name:#1", "score:#2"}, want: "Ben 0.1234567, skip 1", settings: `"desc","decimals":6,"round":true`,
		},
		"words near a field": {file: "Name,County,Country,Stats,Details,Marks\nAda,Kent,UK,1,fine,85%", want: "Ada 85", settings: `"desc","decimals":0,"format":{"kind":"number","suffix":"%"}`},
	} {
		t.Run(name, func(t *testing.T) {
			rows, r, err := readAll(c.file, sheet.Options{Map: c.mapped}, sheet.Target{})
			require.NoError(t, err)
			require.Equal(t, c.want, spell(rows, r))
			settings, err := json.Marshal(r.Suggest())
			require.NoError(t, err)
			require.Equal(t, `{"history":"all","order":`+c.settings+`}`, string(settings))

			again, _, err := readAll(c.file, sheet.Options{Map: r.Describe().Map}, sheet.Target{})
			require.NoError(t, err)
			require.Equal(t, rows, again, "the map that describes a file reads it in the same way")
		})
	}
}

func TestAFileForANewBoardMayLeaveItsPointsInDoubt(t *testing.T) {
	t.Parallel()
	_, _, err := readAll("name,score\nAda,1.250\nBen,980", sheet.Options{}, sheet.Target{})
	require.ErrorContains(t, err, "decimal=comma")
	_, r, err := readAll("name,score\nAda,1.250\nBen,9.800", sheet.Options{}, sheet.Target{})
	require.NoError(t, err)
	require.Equal(t, 3, r.Suggest().Decimals)
}

func TestRanksThatTheScoresDoNotGiveArePointedOut(t *testing.T) {
	t.Parallel()
	for file, want := range map[string]string{
		"Pos,Team,Pts\n1,A,25\n2,B,22\n3,C,22":                                       "line 3 ahead of line 4, but their scores are equal",
		"Rank,Country,Gold,Total\n1,A,9,20\n2,B,8,15\n3,C,7,9\n4,D,6,11\n5,E,1,2":    "line 4 ahead of line 5, but its score is worse",
		"Pos,Name,Time\n1,A,1:00\n2,B,1:10\n3,C,1:30\n4,D,1:20\n5,E,1:40":            "line 4 ahead of line 5, but its score is worse",
		"Pos,Team,Pts\n1,A,25\n2=,B,22\n2=,C,22":                                     "",
		"Pos,Team,Pts,Tiebreak\n1,A,22,5\n2,B,22,4":                                  "",
		"Pos,Name,Time\n1,Ada,40:00\n2,Ben,41:00\n3,Cy,42:00\n1,Di,30:00\n2,E,31:00": "",
	} {
		_, r, err := readAll(file, sheet.Options{}, sheet.Target{})
		require.NoError(t, err, file)
		assert.Contains(t, r.RankWarning(), want, file)
		assert.Equal(t, want == "", r.RankWarning() == "", file)
	}
}

func TestAFileThatWouldGiveAWrongTableIsRefused(t *testing.T) {
	t.Parallel()
	for file, want := range map[string]string{
		"Rep,Amount\nAda,100\nBen,200\nCy,50\nGrand Total,300":                       "line 5: the row is labelled as a total, but is not the sum",
		"Rep,Amount\nAda,1\nBen,2\nTotal,3\nCy,5\nDi,6\nTotal,11\nGrand Total,14":    "line 8: the row is labelled as a total, but is not the sum",
		"Name;Punkte\nAda;1\nBen;2\nZwischensumme;4":                                 "line 4: the row is labelled as a total, but is not the sum",
		"Rep,Amount\nTotal,300\nAda,100\nBen,200":                                    "line 2: the row is labelled as a total and is the sum of all the others",
		"Rnk,Rider,Time\n1,Ada,4:12:05\n2,Ben,0:12\n3,Cy,0:15\n4,Di,1:15\n5,Ed,1:20": "line 3: this row would come ahead of line 2",
		"Place,Name,Time\n1,Ada,23:15:00\n2,Ben,25:01:00\n3,Cy,1:02:03":              "line 4: this row would come ahead of line 2",
		"Team,Points\nAda,10\nBen,20\nTotal Recall,30":                               "line 4: the row is the sum of rows above it, and could be their total or a player",
		"Mannschaft;Punkte\nTSV;30:10":                                               "line 2: score \"30:10\" looks like a time, in a column of points",
		"\n<!DOCTYPE html>\n<table>":                                                 "the file is a web page",
		"[\n  {\n    \"name\": \"Ada\"":                                              "the file is JSON",
	} {
		_, _, err := readAll(file, sheet.Options{}, sheet.Target{})
		assert.ErrorContains(t, err, want)
	}
}
