package main_test

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/cmd/server/servertest"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
	"github.com/rankcast/rankcast/web/webtest"
)

// A transferShell runs commands in the folder of a real server that has a board called cup.
type transferShell struct {
	t     *testing.T
	node  *servertest.Node
	admin webtest.Client
}

func newTransferShell(t *testing.T, args ...string) transferShell {
	t.Helper()
	t.Parallel()
	node := serveIn(t, t.TempDir(), nil, args...).Node
	sh := transferShell{t: t, node: node}
	_, key, _ := strings.Cut(strings.Fields(sh.ok("keys"))[0], "=")
	sh.admin = webtest.NewClient(t, node.URL(), key)
	sh.admin.OK("PUT", "cup", `{"shards":2,"decimals":1}`)
	return sh
}

func (sh transferShell) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(sh.t.Context(), sh.node.Config.Binary, slices.Concat(args, sh.node.Config.Args, []string{"--addr", sh.node.Addr()})...)
	cmd.Dir, cmd.Env = sh.node.Config.Dir, []string{}
	return cmd
}

func (sh transferShell) ok(args ...string) string {
	sh.t.Helper()
	out, err := sh.command(args...).CombinedOutput()
	require.NoError(sh.t, err, "%s", out)
	return string(out)
}

func (sh transferShell) fails(args ...string) string {
	sh.t.Helper()
	out, err := sh.command(args...).CombinedOutput()
	require.Error(sh.t, err, "%s", out)
	return string(out)
}

func (sh transferShell) save(name, contents string) {
	sh.t.Helper()
	require.NoError(sh.t, os.WriteFile(filepath.Join(sh.node.Config.Dir, name), []byte(contents), 0o600))
}

func (sh transferShell) load(name string) string {
	sh.t.Helper()
	contents, err := os.ReadFile(filepath.Join(sh.node.Config.Dir, name))
	require.NoError(sh.t, err)
	return string(contents)
}

func TestTransferCommands(t *testing.T) {
	t.Parallel()
	t.Run("files go in and out", func(t *testing.T) { newTransferShell(t).movesFiles() })
	t.Run("a file makes its board", func(t *testing.T) { newTransferShell(t).makesABoard() })
	t.Run("a sorted set comes in", func(t *testing.T) { newTransferShell(t).readsASortedSet() })
	t.Run("a cut export is not saved", func(t *testing.T) { newTransferShell(t).keepsTheOldExport() })
	t.Run("kill -9, embedded", func(t *testing.T) { newTransferShell(t).outlivesAKill() })
	t.Run("kill -9, Redis", func(t *testing.T) {
		newTransferShell(t, "--redis", redistest.Start(t, "--appendonly", "no").URL(), "--volatile").outlivesAKill()
	})
}

func (sh transferShell) movesFiles() {
	t := sh.t
	sh.save("in.csv", "player;score\nann;1.000\nZo\xeb;2\n")
	require.Contains(t, sh.fails("import", "cup", "in.csv"), "--encoding=windows-1252")
	require.Contains(t, sh.fails("import", "cup", "in.csv", "--encoding=windows-1252"), "--decimal=comma")
	require.Equal(t, "cup: imported 2 of 2 rows\n", sh.ok("import", "cup", "in.csv", "--decimal=comma", "--encoding=windows-1252"))
	require.Contains(t, sh.ok("import", "cup", "in.csv"), "already imported")
	require.Contains(t, sh.fails("import", "mug", "in.csv"), `there is no board "mug"`)
	require.Contains(t, sh.fails("import", "cup", "gone.csv"), "gone.csv")

	const want = "\ufeffrank,player,score,name,meta\r\n1,ann,1000,,\r\n2,Zoë,2,,\r\n"
	require.Equal(t, want, sh.ok("export", "cup"))
	require.Empty(t, sh.ok("export", "cup", "out.csv"))
	require.Regexp(t, "--mode=replace.*--mode=append", sh.fails("import", "cup", "out.csv"))
	require.Equal(t, want, sh.load("out.csv"))

	elsewhere := sh.command("import", "cup", "-", "--mode=replace", "--url", sh.node.URL()+"/")
	elsewhere.Dir, elsewhere.Stdin = t.TempDir(), strings.NewReader("player,score\ncy,3\n")
	elsewhere.Env = []string{"RANKCAST_ADMIN_KEY=" + sh.admin.Credential}
	out, err := elsewhere.CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Equal(t, "1 cy 3", webtest.Rows(sh.admin.Page("cup/entries").Entries))
}

func (sh transferShell) makesABoard() {
	t := sh.t
	sh.save("golf.csv", "Pos,Golfer,Haul,Club\n1,Ada,-2,Hill\n2,Ben,E,Dale\n,Cy,,Dale\n")
	require.Contains(t, sh.fails("import", "open", "golf.csv", "--create"), "--map=name:Golfer --map=score:Haul")
	create := []string{"import", "open", "golf.csv", "--create", "--map=name:Golfer", "--map=score:Haul"}
	const settings = `{"history":"all","order":"asc","decimals":0,"format":{"kind":"par"}}`
	require.Contains(t, sh.ok(append(create, "--preview")...), "would make the board with "+settings)
	require.Equal(t, http.StatusNotFound, sh.admin.Call("GET", "open", nil).Status)

	require.Equal(t, "open: made the board with "+settings+`
open: imported 2 of 2 rows; skipped 1 more, such as line 4, because it has no score
  Read "Golfer" as name, "Haul" as score
  Passed over the columns ["Pos" "Club"]
  Skipped line 4: it has no score
`, sh.ok(create...))
	require.Contains(t, sh.ok("imports", "open"), `from "golf.csv"`)

	sh.ok("export", "open", "out.xlsx")
	piped := sh.command("import", "copy", "-", "--create")
	piped.Stdin = strings.NewReader(sh.load("out.xlsx"))
	out, err := piped.CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Contains(t, sh.ok("import", "copy", "out.xlsx", "--preview", "--mode=append", "--id=again"), `1  "Ada"  -4`)
	require.Equal(t, "1 Ada -2, 2 Ben 0", webtest.Rows(sh.admin.Page("copy/entries").Entries))

	sh.save("late.csv", "Name,Score\nada,-1\n")
	sh.ok("import", "copy", "late.csv", "--id=round/2")
	require.Contains(t, sh.ok("import", "copy", "late.csv", "--id=again", "--replaces=round/2"), `in place of 1 row of import "round/2"`)
	require.Contains(t, sh.ok("export", "copy", "--what=scores"), "Ada,Ada,-1,")
	require.Equal(t, "copy: struck import \"again\", which had counted 1 row\n", sh.ok("imports", "copy", "--strike=again"))
	require.Equal(t, "1 Ada -2, 2 Ben 0", webtest.Rows(sh.admin.Page("copy/entries").Entries))
}

func (sh transferShell) readsASortedSet() {
	t := sh.t
	source := redistest.Start(t, "--appendonly", "no")
	old, ctx := source.Client(), t.Context()
	members := []redis.Z{{Member: "=ann, ", Score: 5000.1}}
	for i := range 2000 {
		members = append(members, redis.Z{Member: fmt.Sprint("p", i), Score: float64(i)})
	}
	require.NoError(t, cmp.Or(old.ZAdd(ctx, "scores", members...).Err(), old.Set(ctx, "text", "x", 0).Err()))
	from := func(key string, more ...string) []string {
		return append([]string{"import", "cup", source.URL(), "--set", key}, more...)
	}
	top := func() string { return webtest.Rows(sh.admin.Page("cup/entries?limit=2").Entries) }

	require.Contains(t, sh.ok(from("scores")...), "imported 2001 of 2001 rows")
	require.Contains(t, sh.ok(from("scores")...), "already imported")
	require.Equal(t, "1 =ann,  5000.1, 2 p1999 1999", top())
	calls := old.Info(ctx, "commandstats").Val()
	require.Contains(t, calls, "cmdstat_zscan")
	require.NotContains(t, calls, "range")

	require.NoError(t, old.ZIncrBy(ctx, "scores", 0.25, "p1999").Err())
	require.Contains(t, sh.fails(from("scores")...), "--mode=replace", "a set that has changed is not added again")
	require.Contains(t, sh.fails(from("scores", "--mode=replace")...), `member "p1999": score 1999.25 has more than`)
	require.NoError(t, old.ZIncrBy(ctx, "scores", 0.25, "p1999").Err())
	sh.ok(from("scores", "--mode=replace")...)
	require.Equal(t, "1 =ann,  5000.1, 2 p1999 1999.5", top())

	require.Contains(t, sh.fails(from("text")...), "not a sorted set")
	require.Contains(t, sh.fails(from("absent")...), `has no key "absent"`)
	require.NotContains(t, sh.fails("import", "cup", "redis://:hunter%zz@"+source.Addr(), "--set", "scores"), "hunter")
}

func (sh transferShell) keepsTheOldExport() {
	cutting := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/export") {
			w.Header().Set("Content-Length", "1000")
		}
		_, _ = io.WriteString(w, "{}")
	}))
	defer cutting.Close()
	sh.save("out.csv", "yesterday's")
	require.Contains(sh.t, sh.fails("export", "cup", "out.csv", "--url", cutting.URL), "not saved whole")
	require.Equal(sh.t, "yesterday's", sh.load("out.csv"))
	partial, err := filepath.Glob(filepath.Join(sh.node.Config.Dir, "*.partial"))
	require.NoError(sh.t, err)
	require.Empty(sh.t, partial)
}

func (sh transferShell) outlivesAKill() {
	t := sh.t
	// Many rows for few players: long enough to be caught halfway, and quick to check.
	const players, rounds = 1000, 200
	var file strings.Builder
	file.WriteString("player,score\n")
	for i := range players * rounds {
		fmt.Fprintf(&file, "p%d,1\n", i%players)
	}
	sh.save("in.csv", file.String())

	var said strings.Builder
	importing := sh.command("import", "cup", "in.csv")
	importing.Stderr = &said
	require.NoError(t, importing.Start())
	require.Eventually(t, func() bool {
		return strings.Contains(sh.admin.Call("GET", "cup/entries?fresh=true", nil).Body, `"player"`)
	}, webtest.Patience, time.Millisecond)
	sh.node.Kill()
	require.Error(t, importing.Wait())
	require.Contains(t, said.String(), "may be unfinished; run the same command again")

	require.NoError(t, sh.node.Restart(t.Context()))
	require.Regexp(t, `is unfinished: \d+ of 200000 rows`, sh.ok("imports", "cup"))
	require.Contains(t, sh.ok("export", "cup", "out.csv"), "is unfinished")
	sh.ok("import", "cup", "in.csv")
	require.Contains(t, sh.ok("imports", "cup"), "is finished")
	whole := sh.ok("export", "cup")
	require.Equal(t, players, strings.Count(whole, fmt.Sprintf(",%d,,", rounds)))

	// A replace has begun to fill its draft by the time that its reply starts.
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, sh.node.URL()+"/v1/boards/cup/import?mode=replace&progress=true",
		strings.NewReader(strings.ReplaceAll(file.String(), ",1", ",2")))
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+sh.admin.Credential)
	reply, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer reply.Body.Close()
	require.NoError(t, sh.node.Restart(t.Context()))
	require.Contains(t, []string{whole, strings.ReplaceAll(whole, fmt.Sprintf(",%d,", rounds), fmt.Sprintf(",%d,", 2*rounds))}, sh.ok("export", "cup"))
}
