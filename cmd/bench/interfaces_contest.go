package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// contestTimes tours a board that keeps every score, and has a league, teams and prizes. Every player is in one team.
func contestTimes(ctx context.Context, r *runner) (*table, error) {
	return r.tour(ctx, "A contest", func(t *interfaceTimer) []tourStep {
		return []tourStep{t.fillContest, t.contestCalls, t.contestPages, t.contestCommands, t.contestResults}
	})
}

// A use is a call, with a regular expression that its reply must match. The request is a method and a path, which is relative
// to the board unless it starts with /v1. Each {id} is replaced by one that is new in each round.
type use struct{ what, request, body, want string }

func (t *interfaceTimer) timeUses(c caller, uses []use) {
	withID := strings.NewReplacer("{id}", fmt.Sprint("tour-", lastID.Add(1))).Replace
	for _, u := range uses {
		method, path, _ := strings.Cut(withID(u.request), " ")
		if !strings.HasPrefix(path, "/v1/") {
			path = t.board.path + path
		}
		t.time(c.callsVia, u.what, u.want, func() ([]byte, error) { return c.call(method, path, withID(u.body)) })
	}
}

// timeUntil times a read that is repeated until it succeeds and is done.
func (t *interfaceTimer) timeUntil(ctx context.Context, what, path string, done func(reply string) bool) {
	t.time("HTTP", what, "", func() ([]byte, error) {
		var refusal error
		err := pollUntil(ctx, jobTimeout, func() (bool, error) {
			var reply []byte
			reply, refusal = t.request(ctx, http.MethodGet, t.board.path+path)()
			return refusal == nil && done(string(reply)), nil
		})
		return nil, errors.Join(err, refusal)
	})
}

func (t *interfaceTimer) fillContest(ctx context.Context, r *runner) error {
	period, _ := periodEnding(time.Now().Add(24 * time.Hour))
	spec := boardSpec{extra: `,"team":"red"`, settings: strings.Join([]string{
		`"windows":[{"name":"all","prizes":[{"name":"cup","top_percent":1}]},` + strings.ReplaceAll(leagueWindow, "PERIOD", period) + "]",
		keepsAll, leagueSetting, `"teams":{"operator":"sum"},"public":true`,
	}, ",")}
	r.logf("Adding %s players to a contest (%s)", count(r.Players), t.name)
	t.time("HTTP", "Fill the board, in batches", "", func() (_ []byte, err error) {
		t.deployment, err = t.with(ctx, "contest", spec, r.Players)
		return nil, err
	})
	t.timeUntil(ctx, "From the first search by name to a whole index", "/players?name=p", func(reply string) bool { return !strings.Contains(reply, "settling") })
	t.do(func() error {
		return errors.Join(adminCall(ctx, t.node, http.MethodPut, t.board.path, `{"announce":3}`, nil),
			adminCall(ctx, t.node, http.MethodPut, t.board.path+"-side", "{}", nil), r.awaitCopy(ctx, t.deployment))
	})
	return t.err
}

// contestCalls follows one new player from their first score until they are erased, through each caller.
func (t *interfaceTimer) contestCalls(ctx context.Context, r *runner) error {
	callers, err := r.callers(ctx, t.deployment)
	if err != nil {
		return err
	}
	n, f := len(t.board.scores), fmt.Sprintf
	batch := func(points int64) string {
		scores := make([]entry, minPlayers)
		for i := range scores {
			scores[i] = entry{Player: playerID(i * n / minPlayers), Score: points}
		}
		return t.board.encode(scores)
	}
	const me, everywhere = "/players/visitor", "?boards=contest*"
	first := []use{
		{"A kept score, with a team and a seat", "POST /scores", `{"player":"visitor","score":5,"team":"blue","name":"Vi Sitor","id":"{id}"}`, `"tier":"bronze"`},
		{"Edit it", "PUT " + me + "/scores/{id}", `{"score":6}`, `"score":6\b`},
		{"A player's scores", "GET " + me + "/history", "", `"edited":true`},
		{"The board's scores", "GET /scores?limit=10", "", `"scores":\[{"player":"visitor"`},
		{"Strike it", "DELETE " + me + "/scores/{id}", "", `"rank":null`},
		{"A match", "POST /matches", f(`{"id":"{id}","players":[{"player":"visitor","score":3},{"player":%q,"score":1}]}`, playerID(n/2)), `"player":"visitor","score":3\b`},
		{"Strike the match", "DELETE /matches/{id}", "", `"rank":null`},
		{"A batch of 100 scores", "POST /scores/batch", batch(1), `("tier":"bronze".*){100}`},
		{"A batch of 100 refunds", "POST /scores/batch", batch(-1), `("tier":"bronze".*){100}`},
		{"A batch across boards", "POST /v1/scores", `{"scores":[{"board":"contest","player":"visitor","score":2},{"board":"contest-side","player":"visitor","score":2}]}`, `"failed":0`},
		{"Find a name", "GET /players?name=sit", "", `"player":"visitor"`},
		{"Find a prefix that all share", "GET /players?name=p", "", `("player":"p\d+".*){20}`},
		{"A rank and a seat", "GET /players/" + playerID(n/2), "", `"tier":"bronze"`},
		{"A league group", "GET /entries?group_of=" + playerID(n/2), "", f(`"player":%q`, playerID(n/2))},
		{"The teams", "GET /entries?of=teams", "", f(`"player":"red".*"members":%d\b.*"player":"blue"`, n)},
		{"A team's members, half-way down", f("GET /entries?team=red&offset=%d", n/2), "", f(`"total":%d\b`, n)},
		{"Preview an import of 100 names", "POST /import?preview=true", string(previewFile("Name,Points", minPlayers)), `"players":100,"new_players":0`},
		{"The feed", "GET /feed", "", `"next":"evt_`},
		{"Make a key", "POST /v1/keys", `{"name":"{id}","boards":["contest*"],"may":["post"]}`, `"key":"`},
		{"List the keys", "GET /v1/keys", "", `"name":"tour-`},
		{"Withdraw a key", "DELETE /v1/keys/{id}", "", ""},
		{"The audit log", "GET /v1/audit?board=contest", "", `"player":"visitor"`},
		{"A player across boards", "GET /v1" + me + everywhere, "", `"board":"contest".*"board":"contest-side"`},
		{"Rename across boards", "PATCH /v1" + me + everywhere, `{"name":"Vi"}`, ""},
		{"Export across boards", "GET /v1" + me + "/export" + everywhere, "", `"name":"Vi"`},
	}
	last := []use{{"Erase across boards", "DELETE /v1" + me + everywhere, "", ""}}
	for _, c := range callers {
		_ = t.repeat(r.Rounds, func() {
			t.timeUses(c, first)
			t.timeViews(c)
			t.timeUses(c, last)
		})
	}
	return t.err
}

// timeViews times each view until it first shows the visitor's 2 points, and then from a score until it shows that.
func (t *interfaceTimer) timeViews(c caller) {
	score := 2
	for _, view := range []struct{ what, query, player string }{
		{"A league group", "group_of=visitor", "visitor"},
		{"The teams", "of=teams", "blue"},
		{"Own rank, with neighbours", "me=visitor&around=3", "visitor"},
	} {
		shows := func() string { return fmt.Sprintf(`"player":%q,("rank":\d+,)?"score":%d\b`, view.player, score) }
		var until func(string) ([]byte, error)
		stop := func() {}
		t.time(c.watchesVia, view.what+": connect", "", func() ([]byte, error) {
			until, stop = c.watch(view.query)
			return until(shows())
		})
		t.time(c.watchesVia, view.what+": a write to its frame", "", func() ([]byte, error) {
			if _, err := c.call(http.MethodPost, t.board.path+"/scores", `{"player":"visitor","score":1}`); err != nil {
				return nil, err
			}
			score++
			return until(shows())
		})
		stop()
	}
}

func (t *interfaceTimer) contestCommands(ctx context.Context, r *runner) error {
	const via = "Command line"
	dir, err := r.folder()
	if err != nil {
		return err
	}
	file := filepath.Join(dir, "results.csv")
	if err = os.WriteFile(file, previewFile("Name,Points", minPlayers), 0o600); err != nil {
		return err
	}
	return t.repeat(r.Rounds, func() {
		id := fmt.Sprint("tour-", lastID.Add(1))
		t.time(via, "import --preview, 100 names", "100", t.command(ctx, "import", "contest", file, "--preview"))
		t.time(via, "import, 100 names", "imported 100 of 100 rows", t.command(ctx, "import", "contest", file, "--id", id))
		t.time(via, "imports --strike", "had counted 100 rows", t.command(ctx, "imports", "contest", "--strike", id))
		t.time(via, "export --what scores", "", t.command(ctx, "export", "contest", filepath.Join(dir, "scores.csv"), "--what", "scores"))
	})
}

// contestResults checks that the tour has left the scores as they were, ends the contest, and reads who won.
func (t *interfaceTimer) contestResults(ctx context.Context, r *runner) error {
	callers, err := r.callers(ctx, t.deployment)
	if err = errors.Join(err, t.board.verify(ctx, t.node)); err != nil {
		return err
	}
	t.timeUses(callers[0], []use{
		{"Close the contest", "PUT ", fmt.Sprintf(`{"closes_at":%q}`, time.Now().UTC().Format(time.RFC3339)), `"closes_at"`},
		{"Make it final", "POST /results?window=all", "", ""},
	})
	t.timeUntil(ctx, "From then until its results are recorded", "/results?window=all", func(string) bool { return true })
	winner := "/players/" + playerID(leaders-1)
	for _, c := range callers {
		_ = t.repeat(r.Rounds, func() {
			t.timeUses(c, []use{
				{"The results", "GET /results?window=all", "", fmt.Sprintf(`"results":\[{"rank":1,"player":%q`, playerID(leaders-1))},
				{"The teams' results", "GET /results?window=all&of=teams", "", `"rank":1,"player":"red"`},
				{"A player's results", "GET " + winner + "/results", "", `"prize":"cup"`},
				{"Claim a prize", "POST " + winner + "/claims", `{"window":"all","id":"payout"}`, `"claimed":true`},
			})
		})
	}
	t.do(func() error { return adminCall(ctx, t.node, http.MethodDelete, t.board.path, "", nil) })
	return t.err
}
