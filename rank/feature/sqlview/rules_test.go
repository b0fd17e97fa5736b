package sqlview_test

import "time"

func haveTheColumnsOfTheRules(s *site) {
	rows := `SELECT player, "rank", score, tiebreak, ` + s.choose(`tiebreaks->>1`, `JSON_VALUE(tiebreaks, '$[1]')`) +
		`, played, status, details FROM standings WHERE segment = '' ORDER BY player`
	s.put("game", `{"history":"all","operator":"best","min_scores":2,
		"tiebreak":[{"name":"a","order":"asc"},{"name":"b","order":"asc","decimals":2}]}`)
	s.post("game", `{"player":"cy","status":"DNF"}`)
	s.after(0, rows, "cy - 0 - - 0 DNF -")
	s.post("game", `{"player":"ann","score":5,"tiebreak":[1,2.25],"details":{"a":"\u0000"}}`, score("ann", 1), score("bo", 9))
	s.after(time.Minute, rows, `ann 1 5 - 2.25 2 - {"a":"\u0000"}, bo - 9 - 0 1 - -, cy - 0 - - 0 DNF -`)
	s.post("game", score("ann", 1)) // changes nothing but played
	s.after(time.Minute, `SELECT played FROM standings WHERE player = 'ann'`, "3")
}
