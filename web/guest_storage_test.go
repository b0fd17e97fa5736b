package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestTheOperatorCanListAndEraseGuestsWhoOnlyKeepLists(t *testing.T) {
	t.Parallel()
	n := webtest.Start(t, memstore.New(), webtest.At(ranktest.NewClock(t, "2026-03-10T12:00:00Z")))
	n.OK("PUT", "party", `{"guests":true,"shards":4,"rate":60000}`)
	var guest struct {
		Token  string `json:"token"`
		Player string `json:"player"`
	}
	n.As("").OK("POST", "party/guests", `{"name":"Ann"}`).Into(&guest)
	// Each change writes all of the guest's lists again, which come to nearly 16 KiB.
	for i := 0; ; i++ {
		list, item := fmt.Sprint("party/players/", guest.Player, "/lists/l", i%2), fmt.Sprint(strings.Repeat("x", 120), i%120)
		if reply := n.As(guest.Token).Call("POST", list, map[string]string{"item": item}); reply.Status != http.StatusOK {
			require.Contains(t, reply.Refused(http.StatusTooManyRequests, rank.CodeRateLimited), "may write 16 MiB a minute")
			break
		}
	}
	require.Equal(t, []string{guest.Player}, listedPlayers(n, "party"))
	n.OK("DELETE", "party/players/"+guest.Player, nil)
	require.Empty(t, listedPlayers(n, "party"))
}

func listedPlayers(n *webtest.Node, board string) (players []string) {
	for path := board + "/players"; ; {
		page := n.Page(path)
		for _, entry := range page.Entries {
			players = append(players, entry.Player)
		}
		if path = board + "/players?after=" + page.Next; page.Next == "" {
			return players
		}
	}
}
