package main_test

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/feature/feed"
	"github.com/rankcast/rankcast/rank/feature/results"
	"github.com/rankcast/rankcast/web/webtest"
)

// finish stops the writers, waits for the last period to be announced and delivered, and checks the whole run.
func (r *leagueRun) finish() {
	t := r.t
	r.progress()
	r.stop()

	periods := r.periods()
	require.GreaterOrEqual(t, len(periods), 4)
	var events []feed.Event
	require.Eventually(t, func() bool {
		events = r.readFeed()
		return slices.ContainsFunc(events, func(e feed.Event) bool { return dataOf(t, e).Period == periods[len(periods)-1] })
	}, 2*webtest.Patience, 4*pollInterval, "waiting for the last period.final")
	var received []feed.Event
	require.Eventually(t, func() bool {
		received = r.firstDeliveries()
		return slices.ContainsFunc(received, func(e feed.Event) bool { return e.ID == events[len(events)-1].ID })
	}, 2*webtest.Patience, pollInterval, "waiting for the receiver to have the last event")

	pages := make([]results.Page, len(periods))
	for i, period := range periods {
		pages[i] = r.onlyResultsOf(period)
		checkGroups(t, pages[i])
	}
	r.checkScores(pages)
	checkTiers(t, pages)
	checkFeed(t, events, pages)
	assert.Equal(t, events, received[:min(len(events), len(received))], "the receiver has every event, in order")
	t.Logf("%d periods, %d scores, %d retries, %d events", len(periods), r.acknowledged.Load(), r.retried.Load(), len(events))
}

// get reads a reply, and asks again for as long as the node is unavailable.
func (r *leagueRun) get(node int, path string, into any) (body string) {
	var reply webtest.Reply
	assert.Eventually(r.t, func() bool {
		reply = r.nodes[node].admin.Call("GET", "game/"+path, nil)
		return reply.Status != 0 && reply.Status != http.StatusServiceUnavailable
	}, webtest.Patience, pollInterval)
	assert.Equal(r.t, http.StatusOK, reply.Status, reply.Body)
	assert.NoError(r.t, json.Unmarshal([]byte(reply.Body), into))
	return reply.Body
}

// periods returns the labels of the periods that have rows, oldest first.
func (r *leagueRun) periods() (labels []string) {
	var list struct {
		Periods []struct {
			Period string `json:"period"`
			Total  int    `json:"total"`
		} `json:"periods"`
	}
	r.get(0, "periods?limit=1000", &list)
	for _, p := range slices.Backward(list.Periods) {
		if p.Total > 0 {
			labels = append(labels, p.Period)
		}
	}
	return labels
}

func (r *leagueRun) readFeed() (events []feed.Event) {
	for after := ""; ; {
		var page feed.Page
		r.get(1, "feed?limit=1000"+after, &page)
		assert.Zero(r.t, page.Missed)
		if events, after = append(events, page.Events...), "&after="+page.Next; len(page.Events) < 1000 {
			return events
		}
	}
}

// firstDeliveries leaves out a delivery that repeats an earlier one exactly.
func (r *leagueRun) firstDeliveries() (first []feed.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	had := map[string]bool{}
	for _, e := range r.deliveries {
		if key := e.ID + string(e.Data); !had[key] {
			had[key], first = true, append(first, e)
		}
	}
	return first
}

// onlyResultsOf checks that both nodes give the results that every earlier read did, and that those are the period's rows.
func (r *leagueRun) onlyResultsOf(period string) (page results.Page) {
	query := "?limit=100&period=" + url.QueryEscape(period)
	bodies := append(slices.Clone(r.seen[period]), r.get(0, "results"+query, new(results.Page)), r.get(1, "results"+query, &page))
	assert.Len(r.t, slices.Compact(bodies), 1, "period %s has one set of results", period)

	var table webtest.Frame
	r.get(0, "entries"+query, &table)
	var rows, recorded []string
	for _, e := range table.Entries {
		rows = append(rows, e.Player+" "+string(e.Score))
	}
	for _, result := range page.Results {
		recorded = append(recorded, *result.Player+" "+string(result.Score))
	}
	assert.ElementsMatch(r.t, rows, recorded, "the results of %s are its rows", period)
	return page
}

func pointsOf(result results.Result) int {
	points, _ := strconv.Atoi(string(result.Score)) // 0 fails checkScores
	return points
}

// checkScores finds each acknowledged point in the results once, and in the group that its reply named.
func (r *leagueRun) checkScores(pages []results.Page) {
	totals, recorded := map[string]int{}, map[seat]int{}
	for _, page := range pages {
		for _, result := range page.Results {
			totals[*result.Player] += pointsOf(result)
			recorded[seat{*result.Player, result.Tier, result.Group}] = pointsOf(result)
		}
	}
	assert.Equal(r.t, r.totals, totals, "each player's points over all periods")
	for s, points := range r.counted {
		assert.GreaterOrEqual(r.t, recorded[s], points, "the points of %v", s)
	}
}

// checkGroups works out each rank, prize and outcome again from the scores in its group.
func checkGroups(t *testing.T, page results.Page) {
	t.Helper()
	for _, got := range page.Results {
		want, members := got, 0
		want.Rank, want.Prize, want.Outcome = 1, "", "stay"
		for _, other := range page.Results {
			if other.Group == got.Group {
				if members++; pointsOf(other) > pointsOf(got) {
					want.Rank++
				}
			}
		}
		if want.Rank == 1 {
			want.Prize = "cup"
		}
		if want.Rank <= promoted && got.Tier != leagueTiers[len(leagueTiers)-1] {
			want.Outcome = "promote"
		} else if want.Rank > max(promoted, members-demoted) && got.Tier != leagueTiers[0] {
			want.Outcome = "demote"
		}
		assert.LessOrEqual(t, members, groupSize, "the size of group %s", got.Group)
		assert.Equal(t, want, got)
	}
}

// checkTiers checks that each player starts in the first tier, and then moves only by the one tier that their last outcome says.
func checkTiers(t *testing.T, pages []results.Page) {
	t.Helper()
	earned, moves := map[string]int{}, map[string]int{"promote": 1, "demote": -1}
	for _, page := range pages {
		for _, result := range page.Results {
			tier := slices.Index(leagueTiers, result.Tier)
			assert.Equal(t, earned[*result.Player], tier, "the tier of %s in %s", *result.Player, page.Period)
			earned[*result.Player] = tier + moves[result.Outcome]
		}
	}
}

// eventData has the fields of both types of event.
type eventData struct {
	Period string           `json:"period"`
	Total  int              `json:"total"`
	Top    []results.Result `json:"top"`

	Player       string `json:"player"`
	Rank         int    `json:"rank"`
	PreviousRank int    `json:"previous_rank"`
}

func dataOf(t *testing.T, event feed.Event) (data eventData) {
	t.Helper()
	assert.NoError(t, json.Unmarshal(event.Data, &data))
	return data
}

// checkFeed expects one period.final for each period, in order. A rank.changed that is lost or doubled breaks its player's chain.
func checkFeed(t *testing.T, events []feed.Event, pages []results.Page) {
	t.Helper()
	var want, finals []eventData
	for _, page := range pages {
		want = append(want, eventData{Period: page.Period, Total: page.Total, Top: page.Results[:min(10, len(page.Results))]})
	}
	announced := map[string]int{}
	for _, event := range events {
		data := dataOf(t, event)
		if event.Type == feed.PeriodFinal {
			finals = append(finals, data)
			continue
		}
		assert.Equal(t, announced[data.Player], data.PreviousRank, "the previous rank in %s", event.Data)
		assert.NotZero(t, cmp.Or(data.Rank, data.PreviousRank), "%s says nothing", event.Data)
		announced[data.Player] = data.Rank
	}
	assert.Equal(t, want, finals, "one period.final for each period")
	assert.NotEmpty(t, announced)
}
