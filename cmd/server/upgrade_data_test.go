package main_test

import (
	"fmt"
	"strings"
)

// The data that a release is given, and the reads whose replies are recorded. Each call is
// "METHOD PATH BODY". Add to these when a feature is added: older fixtures keep their own reads.
//
// No reply may depend on the date of the test. So scores are dated, reads name their period, and
// windows that move have periods of decades: 18250d runs from 1970 to 2019, and then to 2069.

// Players whose every trace must go. No id is part of other stored text.
const (
	erasedLater    = "zed-erased-later"
	erasedName     = "Zed Erased"
	inOldPeriod    = "only-in-a-period-past-keep"
	inOldWindow    = "only-in-a-deleted-window"
	inDeletedBoard = "only-in-a-deleted-board"
)

const (
	retriedScore = `{"player":"ann","score":30.25,"id":"match-1","name":"Ann","meta":{"level":7},"segments":["eu","red"],"at":"2025-01-10T12:00:00Z"}`
	retriedOwn   = `{"event":"win","id":"own-1"}`
	retriedItem  = `{"item":"general","add":3,"id":"message-1"}`
	lateScore    = `{"player":"late","score":1,"id":"match-2","segments":["us"],"at":"2025-02-20T12:00:00Z"}`
	finishedFile = "player,score,name,id\nann,130,Ann,row-1\nbo,90,\"Bo, Jr\",row-2\n"

	longFileRows = 20_000
)

// longFile gives each of two players a point in every other row.
var longFile = "player,score\n" + strings.Repeat("x,1\ny,1\n", longFileRows/2)

var earlyCalls = []string{
	`PUT game {"title":"The game","public":true,"decimals":2,"round":true,"shards":2,"history":5,"timezone":"Europe/Berlin",
		"events":{"win":3,"draw":1},"submit":"events","rate":6000,"opens_at":"2000-01-01T00:00:00Z","closes_at":"2100-01-01T00:00:00Z",
		"windows":[{"name":"all"},{"name":"daily","every":"day"},{"name":"monthly","every":"month","carry":0.5},
		{"name":"friday","every":"0 18 * * 5"},{"name":"era","every":"18250d"},{"name":"sum","sum":"era","weights":[2]},
		{"name":"slide","last":"36500d","step":"18250d"},{"name":"trend","decay":0.9,"per":"365d"}]}`,
	`POST game/scores ` + retriedScore,
	`POST game/scores {"player":"ann","score":5,"segments":["eu"],"at":"2015-06-01T12:00:00Z"}`,
	`POST game/scores {"player":"bo","event":"win","count":4,"name":"Rude","segments":["eu"],"at":"2025-01-10T13:00:00Z"}`,
	`POST game/scores {"player":"bo","score":7,"segments":["red"],"at":"2025-01-11T13:00:00Z"}`,
	`POST game/scores {"player":"김/민준","score":-2.5,"name":"민준 🚀","at":"2025-02-03T13:00:00Z"}`,
	`POST game/scores {"player":"cheat","score":999,"name":"Cheat","segments":["eu"],"at":"2025-01-10T14:00:00Z"}`,
	`POST game/scores {"player":"` + erasedLater + `","score":11,"name":"` + erasedName + `","segments":["eu"],"at":"2025-01-10T15:00:00Z"}`,
	`POST game/scores {"player":"` + erasedLater + `","score":1,"at":"2015-06-01T12:00:00Z"}`,
	`PATCH game/players/cheat {"hidden":true}`,
	`PATCH game/players/bo {"name":"Bo","meta":{"team":"red"},"location":{"lat":48.8566,"lon":2.3522}}`,
	`PATCH game/players/ann {"location":{"lat":51.5,"lon":-0.12}}`,
	`PATCH game/players/` + erasedLater + ` {"location":{"lat":51.4,"lon":-0.1}}`,
	`PUT game/players/bo/score?window=daily&period=2025-01-11 {"score":8}`,
	`POST game/players/ann/lists/unread ` + retriedItem,
	`POST game/players/ann/lists/unread {"item":"random"}`,
	`POST game/players/` + erasedLater + `/lists/unread {"item":"general"}`,

	`PUT laps {"order":"asc","operator":"best","decimals":3,"tiebreak":"asc","ties":"first","shards":3,
		"windows":[{"name":"all"},{"name":"weekly","every":"week"},{"name":"slide","last":"36500d","step":"18250d"}]}`,
	`POST laps/scores/batch {"scores":[{"player":"bo","score":61.5,"tiebreak":2,"at":"2025-01-10T12:00:00Z"},
		{"player":"ann","score":61.5,"tiebreak":2,"at":"2025-01-10T13:00:00Z"},{"player":"ann","score":70,"at":"2025-01-20T12:00:00Z"},
		{"player":"cy","score":61.5,"tiebreak":1,"at":"2025-01-10T14:00:00Z"}]}`,

	`PUT levels {"operator":"latest","ties":"dense","submit":"scores","events":{"win":9},
		"windows":[{"name":"all"},{"name":"hourly","every":"hour"}]}`,
	`POST levels/scores/batch {"scores":[{"player":"ann","score":9,"at":"2025-01-10T12:10:00Z"},{"player":"bo","score":9},
		{"player":"cy","score":4},{"player":"ann","score":50,"at":"2025-01-10T12:05:00Z"},{"player":"di","score":9007199254740991}]}`,

	`PUT songs {"votes":true,"shards":2}`,
	`POST songs/scores {"player":"blue","score":0,"name":"Blue","segments":["jazz"]}`,
	`PUT songs/players/blue/votes/ann`,
	`PUT songs/players/blue/votes/` + erasedLater,
	`PUT songs/players/green/votes/bo`,
	`PUT songs/players/` + erasedLater + `/votes/bo`,

	`PUT class {"guests":true,"submit":"scores","shards":2}`,
	`PUT class/questions/closed {"prompt":"7 × 8?","choices":["54","56"],"answer":1,"points":10,"hosted":true}`,
	`PUT class/questions/paced {"prompt":"9 × 6?","choices":["54","56"],"answer":0,"points":5,"attempts":2}`,
	`PUT class/questions/unasked {"prompt":"2 + 2?","choices":["4","5"],"answer":0,"hosted":true,"seconds":30}`,
	`POST class/questions/closed/open`,
	`POST class/questions/closed/answers {"player":"ann","choice":1,"name":"Ann"}`,
	`POST class/questions/closed/answers {"player":"` + erasedLater + `","choice":0}`,
	`POST class/questions/closed/close`,
	`POST class/questions/paced/answers {"player":"ann","choice":1}`,

	`PUT sheet`,
	`POST sheet/import ` + finishedFile,
	`PUT season {"windows":[{"name":"monthly","every":"month","grace":"1h"}]}`,
	"POST season/import?mode=replace player,score,at\nann,4,2025-01-10\nbo,6,2025-01-11\n",
	`PUT unfinished {"shards":2}`,
	`PUT replacing`,
	`POST replacing/scores {"player":"ann","score":1}`,
	`PUT crowd`,
}

// foldingCalls write enough to the catalog, to each shard of game and to crowd that their journals are folded into pages.
func foldingCalls() (calls []string) {
	var scores []string
	for i := range 1500 {
		scores = append(scores, fmt.Sprintf(`{"player":"p%d","score":%d,"name":"Player %[1]d, one of a crowd that fills pages"}`, i, i%400))
		if len(scores) == 500 {
			calls, scores = append(calls, `POST crowd/scores/batch {"scores":[`+strings.Join(scores, ",")+`]}`), nil
		}
	}
	for i := range 80 {
		filler := fmt.Sprint(i, strings.Repeat(".", 950))
		calls = append(calls, `PUT crowd/questions/filler {"prompt":"`+filler+`","choices":["a","b"],"answer":0}`)
		for _, player := range []string{"pad-1", "pad-2", "pad-3", "pad-4"} {
			calls = append(calls, `PATCH game/players/`+player+` {"meta":{"filler":"`+filler+`"}}`)
		}
	}
	return calls
}

// lateCalls come after the folds, so they are only in journal entries.
var lateCalls = []string{
	`POST game/scores ` + lateScore,
	`POST laps/scores {"player":"late","score":99,"at":"2025-01-10T12:00:00Z"}`,
	`POST crowd/scores {"player":"p7","score":1000}`,
	`DELETE crowd/players/p399`,
}

// lastCalls leave work that falls due at a time, given in Unix seconds, by which the server has been killed. Periods
// are counted from 1970, so one of that length ends at that time, and the next lasts for decades. So does a step.
func lastCalls(due int64, secondsLeft int) []string {
	return []string{
		fmt.Sprintf(`PUT due {"shards":2,"windows":[{"name":"era","every":"%[1]ds"},{"name":"carried","every":"%[1]ds","carry":0.5},
			{"name":"sum","sum":"era","periods":1},{"name":"slide","last":"%[1]ds","step":"%[2]ds"}]}`, due, due/2),
		`POST due/scores {"player":"ann","score":100,"segments":["eu"],"at":"1980-01-01T00:00:00Z"}`,
		`POST due/scores {"player":"ann","score":20,"segments":["eu"]}`,
		`POST due/scores {"player":"bo","score":60,"at":"1980-01-01T00:00:00Z"}`,
		fmt.Sprintf(`PUT kept {"windows":[{"name":"era","every":"%ds","keep":1}]}`, due),
		`POST kept/scores {"player":"` + inOldPeriod + `","score":1}`,

		`PUT live`,
		`PUT live/questions/open {"prompt":"Capital of Peru?","choices":["Lima","Quito"],"answer":0,"points":10,"hosted":true}`,
		fmt.Sprintf(`POST live/questions/open/open {"seconds":%d}`, secondsLeft),
		`POST live/questions/open/answers {"player":"ann","choice":0}`,
		`POST live/questions/open/answers {"player":"bo","choice":1}`,

		`PUT trimmed {"windows":[{"name":"old"}]}`,
		`POST trimmed/scores {"player":"` + inOldWindow + `","score":1}`,
		`PUT trimmed {"windows":[{"name":"old"},{"name":"new"}]}`,
		`DELETE trimmed/windows/old`,
		`PUT deleted {"shards":2}`,
		`POST deleted/scores {"player":"` + inDeletedBoard + `","score":1}`,
		`DELETE deleted`,
	}
}

var recordedReads = strings.Fields(`
	game game/entries game/entries?limit=2&offset=1 game/entries?segment=eu game/entries?tag=eu&tag=red game/segments
	game/entries?window=daily&period=2025-01-10 game/entries?window=daily&period=2025-01-11&segment=red
	game/entries?window=monthly&period=2025-01 game/entries?window=monthly&period=2025-02&segment=eu game/entries?window=monthly&period=2025-04
	game/entries?window=friday&period=2025-01-11T00:00:00Z game/entries?window=era game/entries?window=era&period=previous
	game/entries?window=sum game/entries?window=slide game/entries?window=slide&segment=eu
	game/players/ann?around=1 game/players/bo game/players/%EA%B9%80%2F%EB%AF%BC%EC%A4%80 game/players/cheat game/hidden
	game/players/ann/history game/players/bo/history game/players/ann/location game/entries?near=51.5,-0.12&radius_km=400
	game/players/ann/lists game/players/ann/lists/unread game/distribution game/export
	game/activity?window=daily&from=2025-01-10&to=2025-01-11
	laps laps/entries laps/entries?window=weekly&period=2025-W02 laps/entries?window=slide laps/players/ann laps/export
	levels levels/entries levels/players/cy levels/entries?window=hourly&period=2025-01-10T12:00:00Z
	songs songs/entries songs/entries?tag=jazz songs/players/blue/votes songs/players/blue/votes/ann
	class class/entries class/questions class/questions/closed/results class/players/ann/answers
	sheet/entries sheet/imports season season/entries?period=2025-01 unfinished/entries unfinished/imports replacing/entries
	crowd/entries crowd/entries?offset=1490 crowd/players/p750 crowd/players/p399 crowd/distribution`)

// viewQuery reads the SQL view, but for decayed scores, which fall as time passes.
const viewQuery = `SELECT board || '|' || "window" || '|' || period || '|' || segment || '|' || rank || '|' || player || '|' ||
	score_text || '|' || COALESCE(name, '') || '|' || COALESCE(CAST(tiebreak AS TEXT), '')
	FROM standings WHERE board IN ('game', 'laps') AND "window" <> 'trend' ORDER BY 1`
