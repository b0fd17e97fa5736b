package hub_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/hub"
	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestAViewerFollowsRowsOutOfTheView(t *testing.T) {
	onTwoNodes(t, `{}`, func(_ *testing.T, writer, watched *webtest.Node) {
		add(writer, "A", 9)
		add(writer, "B", 5)
		add(writer, "C", 3)
		top, friends := watched.Watch("game/live?limit=2"), watched.Watch("game/live?player=B&player=C")
		top.Shows("1 A 9, 2 B 5")
		friends.Shows("2 B 5, 3 C 3")

		add(writer, "B", -5)
		top.Shows("1 A 9, 2 C 3")
		friends.Shows("2 C 3, 3 B 0")

		writer.OK("DELETE", "game/players/A", nil)
		top.Shows("1 C 3, 2 B 0")
		friends.Shows("1 C 3, 2 B 0")

		writer.OK("DELETE", "game/scores", nil)
		top.Shows("")
		add(writer, "D", 1)
		top.Shows("1 D 1")
	})
}

// apply does what docs/live.md tells a client to.
func apply(t *testing.T, page rank.Page, frame webtest.Frame) rank.Page {
	if frame.Type == "snapshot" {
		return frame.Page
	}
	var delta struct {
		Changed []rank.Entry `json:"changed"`
		Removed []string     `json:"removed"`
	}
	require.NoError(t, json.Unmarshal([]byte(frame.Text), &delta))
	kept := slices.DeleteFunc(page.Entries, func(e rank.Entry) bool {
		return slices.Contains(delta.Removed, e.Player) ||
			slices.ContainsFunc(delta.Changed, func(c rank.Entry) bool { return c.Player == e.Player })
	})
	frame.Features = nil // where a Page puts changed and removed
	frame.Entries = slices.SortedFunc(slices.Values(slices.Concat(kept, delta.Changed)), func(a, b rank.Entry) int {
		return cmp.Or(a.Rank-b.Rank, strings.Compare(a.Player, b.Player))
	})
	return frame.Page
}

func TestDeltasAlwaysGiveTheSnapshot(t *testing.T) {
	t.Parallel()
	players := []string{"a", "B", "é", "海", "😀", "\uff5e", "a b", "10", "9"}
	for seed, settings := range []string{`{}`, `{"ties":"dense"}`, `{"ties":"first","shards":3}`, `{"tiebreak":"asc","operator":"latest"}`} {
		t.Run(settings, func(t *testing.T) {
			onTwoNodes(t, settings, func(t *testing.T, writer, watched *webtest.Node) {
				random := rand.New(rand.NewPCG(uint64(seed), 0))
				views := []string{"limit=4", "limit=3&offset=2", "min_rank=2&max_score=5"}
				sockets, pages, deltas := make([]webtest.Socket, len(views)), make([]rank.Page, len(views)), 0
				for i, view := range views {
					sockets[i] = watched.Watch("game/live?delta=true&" + view)
					pages[i] = next(t, sockets[i]).Page
				}
				for range 25 {
					for range 1 + random.IntN(3) {
						player := players[random.IntN(len(players))]
						score := object{"player": player, "score": random.IntN(5) - 2}
						switch random.IntN(6) {
						case 0:
							writer.Call("PATCH", "game/players/"+player, object{"hidden": random.IntN(2) == 0})
						case 1:
							score["name"] = []string{"", "Name"}[random.IntN(2)]
						case 2:
							score["meta"] = object{"n": random.IntN(2)}
						case 3:
							if strings.Contains(settings, "tiebreak") {
								score["tiebreak"] = random.IntN(3)
							}
						}
						writer.OK("POST", "game/scores", score)
					}
					for i, view := range views {
						want := strings.TrimSpace(writer.OK("GET", "game/entries?fresh=true&"+view, nil).Body)
						for text := encoded(t, pages[i]); text != want; text = encoded(t, pages[i]) {
							frame, err := sockets[i].Next()
							require.NoError(t, err, "%s shows\n%s\nand not\n%s", view, text, want)
							if pages[i] = apply(t, pages[i], frame); frame.Type == "delta" {
								deltas++
							}
						}
					}
				}
				require.Greater(t, deltas, 10)
			})
		})
	}
}

func encoded(t *testing.T, value any) string {
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

func TestAChangeToTheTotalAloneArrivesAndCostsNoRefill(t *testing.T) {
	t.Parallel()
	n := alone(t, hub.Options{})
	fill(n, 3, nil)
	viewer := n.Watch("game/live?limit=1&delta=true")
	first := viewer.Shows("1 p0 30")
	for i := range 5 {
		add(n, fmt.Sprint("low", i), 1)
	}
	sends(viewer, `{"type":"delta","total":8,"changed":[],"removed":[],"next":"`+first.Next+`"}`)
	require.Equal(t, 8, next(t, n.Watch("game/live?limit=1")).Total)
	_, refills := n.Parts.Cache.Stats()
	require.Less(t, refills, uint64(5))
}

func TestAWriteOutsideTheViewSendsNoFrame(t *testing.T) {
	t.Parallel()
	n := alone(t, hub.Options{})
	fill(n, 5, nil)
	viewer := n.Watch("game/live?limit=1")
	viewer.Shows("1 p0 50")
	add(n, "p1", 1)
	add(n, "p4", 1)
	n.OK("PUT", "game", `{"title":"Renamed"}`)
	time.Sleep(100 * time.Millisecond)
	add(n, "p0", 1)
	require.Equal(t, "1 p0 51", webtest.Rows(next(t, viewer).Entries))
}

func TestAnAnnouncementReachesViewersOldAndNewUntilItIsCleared(t *testing.T) {
	onTwoNodes(t, `{}`, func(t *testing.T, writer, watched *webtest.Node) {
		announce := func(banner string) {
			_, err := writer.Parts.Host.Amend(ctx, "game", func(r *rank.BoardRecord) (func(*rank.Tx) error, error) {
				if r.Announcement = nil; banner != "" {
					r.Announcement = jsontext.Value(banner)
				}
				return nil, nil
			})
			require.NoError(t, err)
		}
		const banner = `{"type":"banner","text":"Last round"}`
		early := watched.Watch("game/live")
		early.Shows("")
		announce(banner)
		require.Equal(t, banner, next(t, early).Text)

		late := watched.Watch("game/live?limit=3")
		require.Equal(t, "snapshot", next(t, late).Type)
		require.Equal(t, banner, next(t, late).Text)

		add(writer, "A", 1)
		early.Shows("1 A 1")
		announce("")
		require.JSONEq(t, `{"type":"reset"}`, next(t, early).Text)
		sends(late, `{"type":"reset"}`)
	})
}

func TestTopViewsDoNotWaitForTheLookUpLimiter(t *testing.T) {
	t.Parallel()
	n := alone(t, hub.Options{})
	viewer := n.Watch("game/live")
	viewer.Shows("")
	n.Parts.Hub.Overspend(time.Hour)
	add(n, "A", 1)
	viewer.Shows("1 A 1")
}
