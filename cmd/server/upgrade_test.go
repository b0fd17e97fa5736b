package main_test

import (
	stdjson "encoding/json"
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
	"github.com/rankcast/rankcast/web/webtest"
)

// TestDataOfEveryReleaseOpens serves the fixtures that TestRecordRelease made with each release's own binary.
func TestDataOfEveryReleaseOpens(t *testing.T) {
	t.Parallel()
	releases, err := os.ReadDir("testdata")
	require.NoError(t, err)
	require.NotEmpty(t, releases)
	for _, release := range releases {
		for _, mode := range storageModes {
			fixture := filepath.Join("testdata", release.Name(), mode)
			t.Run(release.Name()+"/"+mode, func(t *testing.T) { testUpgrade(t, fixture, mode, true) })
			if mode == "postgres" || mode == "sqlite" {
				t.Run(release.Name()+"/"+mode+" with Redis emptied", func(t *testing.T) { testUpgrade(t, fixture, mode, false) })
			}
		}
	}
}

// An upgrade is this version serving a release's data.
type upgrade struct {
	*installation
	recording
}

func testUpgrade(t *testing.T, fixture, mode string, withRedis bool) {
	t.Parallel()
	u := upgrade{installation: newInstallation(t, mode)}
	text, err := os.ReadFile(fixture + ".json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &u.recording))
	u.restore(fixture+".zip", withRedis)

	u.start(binary, longRetryWindow)
	require.Equal(t, u.Secrets, u.secrets(binary))
	u.admin = u.admin.As(u.Secrets["RANKCAST_ADMIN_KEY"])
	u.checkReplies()
	u.checkDecay()
	u.checkDueWork()
	u.checkRetries()
	u.checkImports()
	u.checkTokens()
	u.checkNewWrites()
	u.checkDeletions()
}

// shows waits until a view has these rows, and is neither stale nor settling.
func (u *upgrade) shows(path, rows string) {
	u.t.Helper()
	u.eventually(func() error {
		if page := u.admin.Page(path); page.Stale || page.Settling || webtest.Rows(page.Entries) != rows {
			return fmt.Errorf("%s should show %q, and is %+v", path, rows, page)
		}
		return nil
	})
}

// write calls until the store takes writes, which it does not while Redis is being rebuilt.
func (u *upgrade) write(c webtest.Client, method, path string, body any) (reply webtest.Reply) {
	u.t.Helper()
	u.eventually(func() error {
		if reply = c.Call(method, path, body); reply.Status == http.StatusServiceUnavailable {
			return fmt.Errorf("%s %s: %s", method, path, reply.Body)
		}
		return nil
	})
	return reply
}

func (u *upgrade) checkReplies() {
	for _, want := range u.Replies {
		var got webtest.Reply
		u.eventually(func() error {
			got = u.admin.Call("GET", want.Path, nil)
			if got.Status == http.StatusServiceUnavailable || strings.Contains(got.Body, `"stale":true`) || strings.Contains(got.Body, `"settling":true`) {
				return fmt.Errorf("%s: %s", want.Path, got.Body)
			}
			return nil
		})
		require.Equal(u.t, want.Status, got.Status, "%s: %s", want.Path, got.Body)
		require.True(u.t, sameReply(parseReply(want.Body), parseReply(got.Body)), "%s\nwas %s\n is %s", want.Path, want.Body, got.Body)
	}
	if u.database != "" {
		u.awaitRows(viewQuery, func(rows []string) bool { return slices.Equal(rows, u.View) })
	}
}

// parseReply decodes JSON with its numbers' exact digits, and leaves CSV as text.
func parseReply(body string) (value any) {
	decoder := stdjson.NewDecoder(strings.NewReader(body))
	if decoder.UseNumber(); decoder.Decode(&value) != nil {
		return body
	}
	return value
}

// optionalFields are those whose absence from a reply says something.
var optionalFields = []string{"name", "meta", "tiebreak", "next", "final", "refused", "unfinished"}

// sameReply reports whether a reply says what a recorded one did. It may word a message differently, and may have new fields.
func sameReply(want, got any) bool {
	switch want := want.(type) {
	case []any:
		got, ok := got.([]any)
		return ok && slices.EqualFunc(want, got, sameReply)
	case map[string]any:
		got, ok := got.(map[string]any)
		for field, value := range want {
			ok = ok && (field == "message" || sameReply(value, got[field]))
		}
		return ok && !slices.ContainsFunc(optionalFields, func(field string) bool { return want[field] == nil && got[field] != nil })
	default:
		return reflect.DeepEqual(want, got)
	}
}

func (u *upgrade) checkDecay() {
	var row struct {
		Score float64   `json:"score"`
		AsOf  time.Time `json:"as_of"`
	}
	u.admin.OK("GET", "game/players/ann?window=trend", nil).Into(&row)
	left := func(year int, month time.Month, day int) float64 {
		return math.Pow(0.9, row.AsOf.Sub(time.Date(year, month, day, 12, 0, 0, 0, time.UTC)).Hours()/(365*24))
	}
	require.InEpsilon(u.t, 30.25*left(2025, 1, 10)+5*left(2015, 6, 1), row.Score, 1e-7)
}

// checkDueWork expects the work that fell due after the release was killed.
func (u *upgrade) checkDueWork() {
	u.shows("due/entries?window=carried", "1 ann 60, 2 bo 30")
	u.shows("due/entries?window=carried&segment=eu", "1 ann 60")
	u.shows("due/entries?window=sum", "1 ann 120, 2 bo 60")
	u.shows("due/entries?window=slide", "1 ann 20")
	u.shows("due/entries?window=slide&segment=eu", "1 ann 20")
	u.admin.Call("GET", "kept/entries?period=previous", nil).Refused(http.StatusNotFound, rank.CodeNoPeriod)

	u.shows("live/entries", "1 ann 10, 2 bo 0")
	u.eventually(func() error {
		if question := u.admin.Call("GET", "live/questions/open/results", nil).Body; !strings.Contains(question, `"state":"closed"`) {
			return fmt.Errorf("the question has not closed: %s", question)
		}
		return nil
	})
}

func (u *upgrade) checkRetries() {
	t, duplicate := u.t, `"duplicate":true`
	require.Contains(t, u.write(u.admin, "POST", "game/scores", retriedScore).Body, duplicate)
	require.Contains(t, u.write(u.admin, "POST", "game/scores", lateScore).Body, duplicate)
	require.Contains(t, u.write(u.admin.As(u.BoToken), "POST", "levels/scores", retriedOwn).Body, duplicate)
	require.Contains(t, u.write(u.admin, "PUT", "songs/players/blue/votes/ann", nil).Body, duplicate)
	u.write(u.admin, "POST", "game/scores", `{"player":"ann","score":1,"id":"match-1"}`).Refused(http.StatusConflict, rank.CodeIDConflict)
	u.admin.OK("POST", "game/players/ann/lists/unread", retriedItem)
	u.shows("game/players/ann/lists/unread", "1 random 1, 2 general 3")
}

func (u *upgrade) checkImports() {
	require.Contains(u.t, u.write(u.admin, "POST", "sheet/import", finishedFile).Body, `"already_imported":true`)
	u.admin.OK("POST", "sheet/import", finishedFile+"cy,5,Cy,row-3\n")
	u.shows("sheet/entries", "1 ann 130, 2 bo 90, 3 cy 5")

	require.Contains(u.t, u.write(u.admin, "POST", "unfinished/import", longFile).Body, `"finished":true`)
	u.shows("unfinished/entries", fmt.Sprintf("1 x %d, 1 y %[1]d", longFileRows/2))

	require.Equal(u.t, http.StatusOK, u.write(u.admin, "PATCH", "replacing/players/ann", `{"name":"Anne"}`).Status)
	u.admin.OK("POST", "replacing/import?mode=replace", "player,score\nann,2\n")
	u.shows("replacing/entries", "1 ann 2")
	require.Equal(u.t, "Anne", u.admin.Page("replacing/entries").Entries[0].Name)
}

func (u *upgrade) checkTokens() {
	t := u.t
	u.admin.As(u.BoToken).OK("POST", "game/scores", `{"event":"draw","name":"Rude"}`)
	require.Contains(t, u.admin.OK("GET", "game/players/bo", nil).Body, `"name":"Bo"`, "a moderator's name stands")

	// A guest's token lasts 30 days, so its claims are signed again with a later expiry.
	secret, claims := []byte(u.Secrets["RANKCAST_TOKEN_SECRET"]), jwt.MapClaims{}
	_, err := jwt.ParseWithClaims(u.GuestToken, claims, func(*jwt.Token) (any, error) { return secret, nil }, jwt.WithoutClaimsValidation())
	require.NoError(t, err)
	claims["exp"] = time.Now().Add(time.Hour).Unix()
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(secret)
	require.NoError(t, err)
	require.Contains(t, u.write(u.admin.As(token), "POST", "class/scores", `{"score":4}`).Body, `"score":7,`)
	u.admin.As("").OK("POST", "class/guests", `{"name":"Hal"}`)
}

// checkNewWrites makes writes whose results depend on stored state that no read shows.
func (u *upgrade) checkNewWrites() {
	t := u.t
	u.admin.OK("PATCH", "game/players/cheat", `{"hidden":false}`)
	u.admin.OK("POST", "game/scores", `{"player":"ann","score":1.75,"segments":["eu"],"at":"2025-01-11T12:00:00Z"}`)
	u.shows("game/entries?window=monthly&period=2025-02&segment=eu", "1 cheat 499.5, 2 ann 16, 3 bo 6, 4 "+erasedLater+" 5.5")
	require.Contains(t, u.admin.OK("GET", "game/activity?window=daily&from=2025-01-10&to=2025-01-11", nil).Body, `"in_all":2,"in_any":4`)

	u.write(u.admin, "POST", "laps/scores", `{"player":"di","score":61.5,"tiebreak":2,"at":"2025-01-10T12:30:00Z"}`)
	u.shows("laps/entries", "1 cy 61.5, 2 bo 61.5, 3 di 61.5, 4 ann 61.5, 5 late 99")
	require.Contains(t, u.admin.OK("POST", "levels/scores", `{"player":"ann","score":1,"at":"2025-01-10T12:07:00Z"}`).Body, `"score":9,"rank":2`)
	u.write(u.admin, "POST", "season/scores", `{"player":"ann","score":1,"at":"2025-01-12T00:00:00Z"}`).Refused(http.StatusConflict, rank.CodeClosed)

	require.Contains(t, u.write(u.admin, "DELETE", "songs/players/green/votes/bo", nil).Body, `"score":0,`)
	require.Contains(t, u.write(u.admin, "POST", "class/questions/paced/answers", `{"player":"ann","choice":0}`).Body, `"attempts":2,`)
	require.Contains(t, u.admin.OK("GET", "class/players/ann", nil).Body, `"score":15,`)
	u.write(u.admin, "POST", "class/questions/closed/regrade", `{"answer":0}`)
	require.Contains(t, u.admin.OK("GET", "class/players/ann", nil).Body, `"score":5,`)
	u.admin.OK("POST", "class/questions/unasked/open", nil)

	u.admin.OK("PUT", "deleted", nil)
	u.shows("deleted/entries", "")
}

// lastReply matches the reply to a node's last commit, which Redis keeps in case the commit is
// sent again. It can name an erased player for seven minutes, which only redisstore's own test can shorten.
var lastReply = regexp.MustCompile(`^"HSET"\t"[^"]*:state"\t"r:`)

// checkDeletions erases a player, and expects the store to lose them and all that the release left to delete.
func (u *upgrade) checkDeletions() {
	t, scratch := u.t, redistest.Start(u.t, forgetful...)
	before := u.contents(scratch)
	require.True(t, strings.Contains(before, erasedLater) && strings.Contains(before, erasedName), "a search cannot find what is stored")
	for _, board := range []string{"game", "songs", "class"} {
		u.admin.OK("DELETE", board+"/players/"+erasedLater, nil)
	}
	if u.database != "" {
		u.awaitRows(viewQuery, func(rows []string) bool {
			return slices.Contains(rows, "game|all|||1|cheat|999|Cheat|") && !strings.Contains(strings.Join(rows, "\n"), erasedLater)
		})
	}

	// The second start opens what this version wrote. A short retry window makes a node look for expired data each second.
	require.NoError(t, u.Stop())
	u.start(binary, "1s")
	u.shows("game/entries", "1 cheat 999, 2 ann 37, 3 bo 20, 4 late 1, 5 김/민준 -2.5")
	u.shows("songs/entries", "1 blue 1, 2 green 0")
	u.eventually(func() error {
		for line := range strings.Lines(u.contents(scratch)) {
			for _, gone := range []string{erasedLater, erasedName, inOldPeriod, inOldWindow, inDeletedBoard} {
				if strings.Contains(line, gone) && !lastReply.MatchString(line) {
					return fmt.Errorf("%s is still stored: %.300s", gone, line)
				}
			}
		}
		return nil
	})
}
