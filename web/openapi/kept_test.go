package openapi_test

// visitKeptScores makes the board, and deletes it afterwards.
func (t *tour) visitKeptScores() {
	t.call(201, "putBoard", `{"history":"all","tiebreak":"asc","places":[3,1],"events":{"win":3}}`)
	t.call(200, "postScore", `{"player":"ann","name":"Ann","event":"win","tiebreak":2,"segments":["kr"],"details":{"lap":1}}`)
	t.call(200, "postMatch", `{"id":"s1","players":[{"player":"ann","place":1},{"player":"bo","place":2}]}`)
	t.call(409, "strikeScore", "")
	t.call(200, "strikeMatch", "")
	t.call(204, "resetBoard", "")
	t.call(200, "putScore", `{"score":1,"segments":["kr"]}`)
	t.call(204, "correctScore", `{"score":5}`)
	t.call(204, "erasePlayer?segment=kr", "")
	t.call(200, "putScore", `{"status":"DNF","at":"2021-01-01T00:00:00Z"}`)
	t.get("strikeScore?own=false", "listScores?limit=1", "listScores?struck=true", "getHistory?limit=1", "getHistory?struck=true")
	t.call(200, "importScores?id=s1", "player,score\ned,1\n")
	t.call(200, "importScores?id=s1&replaces=s1", "player,score\ned,2\n")
	t.get("listImports", "exportScores?what=scores", "strikeImport")
	t.call(404, "strikeImport", "")
	t.call(204, "deleteBoard", "")
}
