package openapi_test

import (
	"time"

	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

// tourLeague plays one period of a league, on a node whose clock it moves.
func (t *tour) tourLeague() {
	clock := ranktest.NewClock(t.T, "2026-03-02T12:00:00Z")
	t.client = webtest.Start(t.T, memstore.New(), webtest.At(clock)).Client
	t.call(201, "putBoard", `{"league":{"tiers":["bronze","silver"],"size":2,"promote":1,"demote":1},
		"windows":[{"name":"day","every":"day","grace":"0s","prizes":[{"name":"cup","ranks":[1,1],"tier":"bronze"},{"name":"tin","top_percent":50}]}]}`)
	t.call(200, "postScore", `{"player":"ann","score":2,"name":"Ann"}`)
	await := t.watch("watchEntries?group_of=ann&me=ann&delta=true")
	await("snapshot", "me")
	t.call(200, "postScore", `{"player":"bo","score":1}`)
	await("delta")
	t.get("getEntries?group_of=ann", "getPlayer")
	t.call(409, "makePeriodFinal", "")

	clock.Advance(24 * time.Hour)
	for began := time.Now(); t.client.Call("GET", "game/results?period=previous", nil).Status == 404 && time.Since(began) < webtest.Patience; {
		time.Sleep(10 * time.Millisecond)
	}
	t.get("makePeriodFinal?period=previous", "getFinalResults?period=previous&limit=1")
	for range 2 {
		t.call(200, "claimPrize", `{"window":"day","period":"previous","id":"c1"}`)
	}
	t.call(409, "claimPrize", `{"period":"previous","id":2}`)
	t.get("listPlayerResults")
}
