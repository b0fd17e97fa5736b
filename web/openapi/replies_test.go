package openapi_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

// closeObjects makes a field that the document lacks an error, which for clients it must not be.
func closeObjects(tree any) {
	switch tree := tree.(type) {
	case []any:
		for _, item := range tree {
			closeObjects(item)
		}
	case map[string]any:
		for _, value := range tree {
			closeObjects(value)
		}
		if tree["properties"] != nil {
			tree["additionalProperties"] = false
		}
	}
}

// A tour calls operations by their ids, and holds each request and reply to the document.
type tour struct {
	*testing.T
	client   webtest.Client
	document *openapi3.T
	routes   map[string]*routers.Route
	visited  map[string]bool
}

// inPath fills in every path's parameters.
var inPath = map[string]string{"name": "crm", "board": "game", "id": "s1", "player": "ann", "window": "spare", "voter": "bo", "list": "seen", "webhook": "push", "question": "q1"}

func newTour(t *testing.T) *tour {
	node, document := served(t, closeObjects)
	routes := map[string]*routers.Route{}
	for path, item := range document.Paths.Map() {
		for method, operation := range item.Operations() {
			routes[operation.OperationID] = &routers.Route{Spec: document, Path: path, PathItem: item, Method: method, Operation: operation}
		}
	}
	return &tour{t, node.Client, document, routes, map[string]bool{}}
}

// request checks a call such as "getEntries?limit=1", and returns its path.
func (t *tour) request(call, body string) (string, *openapi3filter.RequestValidationInput) {
	t.Helper()
	id, query, _ := strings.Cut(call, "?")
	route := t.routes[id]
	require.NotNil(t, route, id)
	path := url.URL{Path: route.Path, RawQuery: query}
	for name, value := range inPath {
		path.Path = strings.ReplaceAll(path.Path, "{"+name+"}", value)
	}
	request := httptest.NewRequestWithContext(t.Context(), route.Method, path.String(), strings.NewReader(body))
	if body != "" {
		require.NotNil(t, route.Operation.RequestBody, "%s has a body", id)
		for kind := range route.Operation.RequestBody.Value.Content {
			request.Header.Set("Content-Type", kind)
		}
	}
	input := &openapi3filter.RequestValidationInput{
		Request: request, PathParams: inPath, Route: route,
		Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, SkipSettingDefaults: true},
	}
	assert.NoError(t, openapi3filter.ValidateRequest(t.Context(), input), call)
	return path.String(), input
}

func (t *tour) reply(input *openapi3filter.RequestValidationInput, reply webtest.Reply) {
	t.Helper()
	id, kind := input.Route.Operation.OperationID, reply.Header.Get("Content-Type")
	described := input.Route.Operation.Responses.Status(reply.Status)
	require.True(t, described != nil || reply.Status >= 400, "%s has no reply %d", id, reply.Status)
	if kind == "application/x-ndjson" {
		for line := range strings.Lines(reply.Body) {
			t.fits(described.Value.Content[kind].Schema, line)
		}
		return
	}
	output := &openapi3filter.ResponseValidationInput{RequestValidationInput: input, Status: reply.Status, Header: reply.Header}
	assert.NoError(t, openapi3filter.ValidateResponse(t.Context(), output.SetBodyBytes([]byte(reply.Body))), "%s: %s", id, reply.Body)
}

func (t *tour) fits(schema *openapi3.SchemaRef, text string) {
	t.Helper()
	var value any
	require.NoError(t, json.Unmarshal([]byte(text), &value))
	assert.NoError(t, schema.Value.VisitJSON(value, openapi3.EnableJSONSchema2020()), text)
}

func (t *tour) call(status int, call, body string) {
	t.Helper()
	path, input := t.request(call, body)
	reply := t.client.Call(input.Route.Method, path, body)
	require.Equal(t, status, reply.Status, "%s: %s", call, reply.Body)
	t.reply(input, reply)
	if status < http.StatusBadRequest {
		t.visited[input.Route.Operation.OperationID] = true
	}
}

// get makes calls that have no body, and get a 200.
func (t *tour) get(calls ...string) {
	t.Helper()
	for _, call := range calls {
		t.call(http.StatusOK, call, "")
	}
}

// watch opens a socket, and returns a function that reads it until a frame of each type has come.
func (t *tour) watch(call string) (await func(types ...string)) {
	path, input := t.request(call, "")
	socket, seen := t.client.Watch(path), map[string]bool{}
	t.visited[input.Route.Operation.OperationID] = true
	schema := input.Route.Operation.Responses.Status(http.StatusSwitchingProtocols).Value.Content["application/json"].Schema
	return func(types ...string) {
		for _, kind := range types {
			for began := time.Now(); !seen[kind]; {
				frame, err := socket.Next()
				require.NoError(t, err)
				require.Less(t, time.Since(began), webtest.Patience, "no %s came", kind)
				t.fits(schema, frame.Text)
				seen[frame.Type] = true
			}
		}
	}
}

const settings = `{"title":"Game","public":true,"decimals":2,"tiebreak":"asc","events":{"win":3},"submit":"scores","guests":true,"votes":true,
	"history":5,"opens_at":"2020-01-01T00:00:00Z","closes_at":null,"windows":[{"name":"all"},{"name":"spare","last":"24h","step":"1h"},
	{"name":"daily","title":"Today","every":"day","keep":9,"grace":"1h"}]}`

func TestEveryOperationKeepsToTheDocument(outer *testing.T) {
	outer.Parallel()
	t := newTour(outer)
	t.get("getHealth", "getReadiness", "getMetrics", "getOpenAPI", "getServer", "getJoinCode")
	t.call(404, "getBoard", "")
	t.call(201, "putBoard", settings)
	t.call(200, "putBoard", "")
	t.call(200, "createToken", `{"boards":["game"],"player":7,"name":"Seven","segments":["kr"],"ttl":"90s"}`)
	t.call(201, "createKey", `{"name":"crm","boards":["sales-*"],"may":["post"]}`)
	t.get("listKeys", "getAudit?limit=2", "getAudit?board=game")
	t.call(204, "withdrawKey", "")
	t.call(200, "joinAsGuest", `{"name":"Gus"}`)

	const first = `{"player":"ann","score":1.5,"tiebreak":2,"id":"m1","name":"Ann","meta":{"flag":null},"segments":["kr",7]}`
	t.call(200, "postScore", first)
	t.call(200, "postScore?rank=false", first)
	t.call(409, "postScore", `{"player":"ann","score":2,"id":"m1"}`)
	t.call(200, "postScores", `{"scores":[{"player":"bo","event":"win","count":2},{"player":"cy","event":"draw"}]}`)
	t.call(200, "postScoresAcross", `{"scores":[{"board":"game","player":"bo","score":0},{"board":"gone","player":"bo","score":1}]}`)
	t.call(400, "postScore", `{"player":"ann","score":0.001}`)
	t.call(409, "putBoard", `{"order":"asc"}`)
	t.call(200, "putBoard", `{"format":{"kind":"time"},"bounds":{"min":0,"max":0.5}}`)
	t.call(200, "postScore", `{"player":"ann","score":"0:00"}`)
	t.call(200, "putBoard", `{"format":{"kind":"number","prefix":"$","suffix":" a day"}}`)
	t.call(200, "putBoard", `{"format":null,"bounds":null}`)
	t.call(200, "patchPlayer", `{"hidden":true}`)
	t.get("listHidden?limit=1")
	t.get("listPlayers?limit=1")
	t.get("listPlayers")
	t.call(200, "patchPlayer", `{"name":"Annie","hidden":false,"location":null}`)
	t.call(200, "patchPlayer", `{"location":{"lat":51.5,"lon":-0.12}}`)
	t.call(204, "correctScore?window=daily&segment=kr", `{"score":4,"tiebreak":1}`)
	t.get("getBoard", "listBoards?limit=1", "getEntries?limit=1", "getEntries?window=daily&period=previous&fresh=true",
		"getEntries?segment=kr&segment=7&min_rank=1&max_score=9.5", "getEntries?player=ann&player=bo", "getEntries?near=51,0&radius_km=99",
		"getPlayer?window=daily&around=1", "getHistory", "getLocation", "listPeriods?window=daily", "listSegments?limit=1",
		"draw?count=3&repeats=true&seed=x", "getDistribution?buckets=4", "getActivity?window=daily")
	t.get("castVote", "castVote", "getVote", "listVoters", "takeBackVote", "getVote")

	t.call(200, "addToList", `{"item":"song","add":2,"keep":5,"id":1}`)
	t.watch("watchList?delta=true")("snapshot")
	t.get("getList", "listLists", "clearList?item=song&id=2")

	await := t.watch("watchEntries?delta=true&me=ann&gap=true")
	t.watch("watchEntries?me=nobody")("me")
	t.call(426, "watchEntries", "")
	t.call(201, "putQuestion", `{"prompt":"7 × 8?","choices":["54","56"],"answer":1,"points":10,"hosted":true,"seconds":600}`)
	t.call(409, "closeQuestion", "")
	t.call(200, "openQuestion", `{"seconds":900}`)
	t.call(200, "postAnswer", `{"choice":1,"player":"ann"}`)
	t.get("getResults", "closeQuestion", "getQuestion?player=ann", "listQuestions", "listAnswers")
	t.call(200, "regradeQuestion", `{"answers":[0,1]}`)
	t.visitLesson()
	await("snapshot", "me", "question")
	t.call(204, "deleteQuestion", "")
	await("reset")
	t.call(201, "putQuestion", `{"prompt":"9 × 6?","choices":["54","56"],"answer":0}`)
	t.call(200, "putQuestion", `{"prompt":"6 × 9?","choices":["54","56"],"answer":0,"attempts":2}`)
	t.get("listAnswers")
	t.call(200, "postAnswer", `{"choice":0,"player":"ann","name":"Ann"}`)
	deltas := t.watch("watchEntries?delta=true")
	deltas("snapshot")
	t.call(200, "postScore", `{"player":"di","score":99}`)
	deltas("delta")

	t.call(200, "importScores?mode=append&decimal=point&dates=dmy&ignore=note", "player,score,note\ned,1,x\n")
	t.call(200, "importScores?progress=true&id=second", "player,score\nflo,1\n")
	t.call(200, "importScores?preview=true&map=name:Who&map=score:Pts&filename=cup.csv", "Who,Pts,Club\nÉd,2,x\nFLO,1,y\nGus,,z\n")
	t.call(200, "inspectFile", "Name,Time,Tiebreak\nEd,1:00.5,2\n")
	t.call(400, "inspectFile", "name;score\nEd;1,250\n")
	t.call(400, "importScores", "player,score\ned,many\n")
	t.get("listImports", "exportScores?window=daily")

	t.call(200, "patchPlayerAcross?boards=g*", `{"name":"Ann","meta":null}`)
	t.get("getPlayerAcross?boards=game&window=daily", "exportPlayer?boards=*")
	t.call(204, "erasePlayer?segment=kr", "")
	t.get("erasePlayerAcross?boards=game&block=true")
	t.call(409, "postScore", `{"player":"ann","score":1}`)
	t.get("unblockPlayer?boards=game")
	t.call(204, "deleteWindow", "")
	t.call(204, "resetBoard", "")
	t.call(200, "putBoard", `{"places":[3,1]}`)
	t.call(200, "putBoard", `{"places":null,"elo":{"start":1500,"k":32}}`)
	for range 2 {
		t.call(200, "postMatch", `{"id":"m1","players":[{"player":"ann","place":1,"name":"Ann"},{"player":7,"place":2}]}`)
	}
	t.call(409, "postScore", `{"player":"ann","score":1}`)
	t.visitFeed()
	t.call(204, "deleteBoard", "")
	t.visitKeptScores()

	t.tourRejects()
	t.tourLeague()

	// Only generated secrets can be replaced.
	t.client = webtest.Start(outer, memstore.New(), func(o *webtest.Options) { o.Secrets = webtest.Options{}.Secrets }).Client
	t.call(204, "rotateKeys", "")
	for id := range t.routes {
		assert.True(t, t.visited[id], "this test must call %s", id)
	}
}

func TestEveryOperationsErrorsKeepToTheDocument(outer *testing.T) {
	outer.Parallel()
	t := newTour(outer)
	for _, route := range t.routes {
		path := strings.NewReplacer("{", "", "}", "").Replace(route.Path)
		input := &openapi3filter.RequestValidationInput{Request: httptest.NewRequestWithContext(t.Context(), route.Method, path, nil), Route: route}
		for status, reply := range map[int]webtest.Reply{
			400: t.client.Call(route.Method, path+"?unknown=1", nil),
			401: t.client.As("wrong").Call(route.Method, path, nil),
		} {
			require.Equal(t, status, reply.Status, path)
			t.reply(input, reply)
		}
	}
}

func TestDerivedWindowsAndHeartbeatsKeepToTheDocument(outer *testing.T) {
	outer.Parallel()
	t := newTour(outer)
	t.client = webtest.Start(outer, memstore.New(), func(o *webtest.Options) { o.Hub.Ping = 50 * time.Millisecond }).Client
	t.call(201, "putBoard", `{"windows":[{"name":"hot","decay":0.5,"per":"1h"},{"name":"daily","every":"day"},
		{"name":"carried","every":"week","carry":0.5},{"name":"form","sum":"daily","weights":[2,1]},{"name":"week","sum":"daily","periods":7}]}`)
	t.call(200, "postScore", `{"player":"ann","score":1}`)
	t.get("getEntries", "getEntries?window=carried", "getEntries?window=form")
	t.call(200, "postScore?previous=true", `{"player":"ann","score":1,"name":"Ann"}`)
	t.call(200, "postScore?previous=true", `{"player":"bo","score":1}`)
	t.get("getEntries?player=ann&among=true", "listPlayers?name=an", "listPlayers?name=an&segment=none")
	t.watch("watchEntries?heartbeat=true&me=ann&around=1&settings=true&segments=true&count_unranked=true")(
		"snapshot", "heartbeat", "me", "settings", "segments", "unranked")
}

func TestTheValidatorRefusesWhatTheDocumentLacks(outer *testing.T) {
	outer.Parallel()
	t := newTour(outer)
	frame := t.document.Components.Schemas["Frame"].Value
	for _, wrong := range []map[string]any{
		{"type": "reset", "extra": true},
		{"type": "snapshot", "total": 1.0, "entries": []any{map[string]any{"rank": "first", "player": "ann", "score": 1.0}}},
	} {
		require.Error(t, frame.VisitJSON(wrong, openapi3.EnableJSONSchema2020()), wrong)
	}
}
