package rank_test

import (
	"fmt"
	"testing"

	"github.com/rankcast/rankcast/rank"
)

func TestWhatAPatchSetsStandsUntilItIsReleased(t *testing.T) {
	// shownAfter posts a name and meta, with a key and then with a token, and returns how the player is shown.
	shownAfter := func(n *node, name string) string {
		for _, own := range []bool{false, true} {
			_, err := n.submit(&rank.Score{Player: "A", Score: "1", Own: own, Description: rank.Description{Name: &name, Meta: []byte(`{"by":"score"}`)}})
			n.NoError(err)
		}
		entry := n.page(view{}).Entries[0]
		return fmt.Sprint(entry.Name, "|", string(entry.Meta))
	}
	patch := func(n *node, patch rank.Patch) *rank.PlayerInfo {
		player, err := n.patch("A", patch)
		n.NoError(err)
		return player
	}
	set := func(name, meta string) rank.Patch {
		return rank.Patch{Description: rank.Description{Name: &name, Meta: []byte(meta)}}
	}
	scenarios{
		"name and meta are locked and released apart": {`{"submit":"scores"}`, func(n *node) {
			patch(n, rank.Patch{Description: rank.Description{Name: new("Kind")}})
			n.Equal(`Kind|{"by":"score"}`, shownAfter(n, "Rude"))
			patch(n, set("Kinder", `{"by":"patch"}`))
			n.Equal(`Kinder|{"by":"patch"}`, shownAfter(n, "Rude"))
			n.Equal("Kinder", patch(n, rank.Patch{ReleaseName: true}).Name)
			n.Equal(`Ann|{"by":"patch"}`, shownAfter(n, "Ann"))
			patch(n, rank.Patch{ReleaseMeta: true})
			n.Equal(`Anna|{"by":"score"}`, shownAfter(n, "Anna"))
		}},
		"empty values are locked too": {`{"submit":"scores"}`, func(n *node) {
			shownAfter(n, "Rude")
			patch(n, set("", `{}`))
			n.Equal("|", shownAfter(n, "Rude"))
		}},
		"a lock outlasts hiding and leaving a segment, but not an erase": {`{"submit":"scores",` + everyWindow + `}`, func(n *node) {
			n.add("A:1", `"segments":["kr"]`)
			patch(n, set("Kind", `{"by":"patch"}`))
			n.NoError(n.hide("A", true))
			n.NoError(n.hide("A", false))
			n.NoError(n.erase("A", "kr"))
			n.Equal(`Kind|{"by":"patch"}`, shownAfter(n, "Rude"))
			n.NoError(n.erase("A", ""))
			n.Equal(`Ann|{"by":"score"}`, shownAfter(n, "Ann"))
		}},
	}.run(t)
}
