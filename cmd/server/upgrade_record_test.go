package main_test

import (
	"bufio"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/web/webtest"
)

var (
	recordRelease = flag.String("release", "", "have TestRecordRelease write testdata/RELEASE, such as 0.2.0")
	recordBinary  = flag.String("binary", "", "the absolute path of that release's binary")
)

// longRetryWindow keeps a fixture's retry ids for a century.
const longRetryWindow = "876000h"

// A recording is what a release said about the data in its fixture.
type recording struct {
	Secrets    map[string]string `json:"secrets"`
	BoToken    string            `json:"bo_token"`
	GuestToken string            `json:"guest_token"`
	Replies    []recordedReply   `json:"replies"`
	View       []string          `json:"view,omitzero"`
}

type recordedReply struct {
	Path   string `json:"path"`
	Status int    `json:"status"`
	Body   string `json:"body"`
}

// TestRecordRelease makes the fixtures that TestDataOfEveryReleaseOpens reads. Run it once for each release, and commit them:
//
//	go test ./cmd/server -run RecordRelease -release 0.2.0 -binary "$PWD/rankcast"
func TestRecordRelease(t *testing.T) {
	if *recordRelease == "" {
		t.Skip("give -release and -binary to record a release's data")
	}
	dir := filepath.Join("testdata", *recordRelease)
	require.NoError(t, os.MkdirAll(dir, 0o750))
	for _, mode := range storageModes {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			r := recorder{installation: newInstallation(t, mode)}
			r.start(*recordBinary, longRetryWindow)
			r.Secrets = r.secrets(*recordBinary)
			r.admin = r.admin.As(r.Secrets["RANKCAST_ADMIN_KEY"])
			r.fill()
			r.readBack()
			r.leaveWorkUndone()
			r.save(filepath.Join(dir, mode+".zip"))
			text, err := json.Marshal(r.recording, jsontext.Multiline(true), json.Deterministic(true))
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(filepath.Join(dir, mode+".json"), append(text, '\n'), 0o644))
		})
	}
}

// A recorder gives a release its data.
type recorder struct {
	*installation
	recording
}

func (r *recorder) send(calls []string) {
	for _, call := range calls {
		method, rest, _ := strings.Cut(call, " ")
		path, body, _ := strings.Cut(rest, " ")
		require.NotContains(r.t, r.admin.OK(method, path, body).Body, `"error"`)
	}
}

func (r *recorder) fill() {
	t := r.t
	r.send(earlyCalls)
	var issued struct {
		Token string `json:"token"`
	}
	r.admin.OK("POST", "/v1/tokens", `{"boards":["*"],"player":"bo","ttl":"`+longRetryWindow+`"}`).Into(&issued)
	r.BoToken = issued.Token
	r.admin.As(r.BoToken).OK("POST", "levels/scores", retriedOwn)
	r.admin.As("").OK("POST", "class/guests", `{"name":"Gus"}`).Into(&issued)
	r.GuestToken = issued.Token
	r.admin.As(r.GuestToken).OK("POST", "class/scores", `{"score":3}`)
	r.admin.OK("GET", "game/activity?window=daily&from=2025-01-10&to=2025-01-11", nil) // builds the index

	r.abandonImport()
	r.send(foldingCalls())
	if r.database != "" {
		r.awaitRows("SELECT name FROM rankcast_shards WHERE folded > 0", func(shards []string) bool { return len(shards) >= 4 })
	}
	// A clean stop lets the import end, and leaves only what follows in SQLite's log.
	require.NoError(t, r.Stop())
	r.start(*recordBinary, longRetryWindow)
	r.send(lateCalls)
	if r.database != "" {
		r.awaitRows("SELECT name FROM rankcast_shards WHERE folded > 0 AND version > folded", func(shards []string) bool { return len(shards) >= 2 })
	}
}

// beginPost sends the head of a POST on a connection of its own, and returns once the server asks for the body.
func (r *recorder) beginPost(path string, length int) net.Conn {
	conn, err := net.Dial("tcp", r.Addr())
	require.NoError(r.t, err)
	r.t.Cleanup(func() { _ = conn.Close() })
	fmt.Fprintf(conn, "POST /v1/boards/%s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\nExpect: 100-continue\r\n\r\n",
		path, r.Addr(), r.admin.Credential, length)
	status, err := bufio.NewReader(conn).ReadString('\n')
	require.NoError(r.t, err)
	require.Contains(r.t, status, "100 Continue")
	return conn
}

// abandonImport hangs up on an import once it has applied some rows.
func (r *recorder) abandonImport() {
	conn := r.beginPost("unfinished/import", len(longFile))
	defer conn.Close()
	fmt.Fprint(conn, longFile)
	require.Eventually(r.t, func() bool {
		return strings.Contains(r.admin.Call("GET", "unfinished/entries?fresh=true", nil).Body, `"player"`)
	}, webtest.Patience, time.Millisecond)
}

func (r *recorder) readBack() {
	if r.database != "" {
		// The view's tables change one by one, so wait until it has the last scores and has stopped changing.
		r.awaitRows(viewQuery, func(rows []string) bool {
			before := r.View
			r.View = rows
			time.Sleep(3 * time.Second)
			return slices.Equal(rows, before) && slices.Contains(rows, "laps|all|||4|late|99||0")
		})
	}
	require.Contains(r.t, r.admin.OK("GET", "unfinished/imports", nil).Body, `"finished":false`, "the import was too quick; record again")
	r.beginPost("replacing/import?mode=replace", 100) // a replace whose file never arrives
	r.admin.OK("PATCH", "replacing/players/ann", `{"name":"Ann"}`)
	r.record(recordedReads...)
	r.record("crowd/entries?limit=3&after=" + r.admin.Page("crowd/entries").Next)
}

func (r *recorder) record(paths ...string) {
	for _, path := range paths {
		reply := r.admin.Call("GET", path, nil)
		require.Contains(r.t, []int{http.StatusOK, http.StatusNotFound}, reply.Status, "%s: %s", path, reply.Body)
		require.NotContains(r.t, reply.Body, `"settling"`, path)
		r.Replies = append(r.Replies, recordedReply{path, reply.Status, reply.Body})
	}
}

// leaveWorkUndone kills the server just before work falls due, and returns once it has.
func (r *recorder) leaveWorkUndone() {
	const seconds = 8
	due := (time.Now().Unix() + seconds) &^ 1
	r.send(lastCalls(due, seconds))
	r.record("trimmed", "trimmed/entries", "deleted", "due", "kept")
	r.Kill()
	require.Less(r.t, time.Now().Unix(), due, "the machine was too slow; record again")
	time.Sleep(seconds * time.Second)
}
