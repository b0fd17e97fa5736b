package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestTheOperatorCanListAndEraseGuestsWhoOnlyKeepLists(t *testing.T) {
	t.Parallel()
	n := webtest.Start(t, ranktest.Embedded(t)())
	n.OK("PUT", "party", `{"guests":true,"shards":64}`)
	var guest struct {
		Token  string `json:"token"`
		Player string `json:"player"`
	}
	n.As("").OK("POST", "party/guests", `{"name":"Ann"}`).Into(&guest)
	for { // each turn stores a list and deletes it
		list := "party/players/" + guest.Player + "/lists/recent"
		reply := n.As(guest.Token).Call("POST", list, fmt.Sprintf(`{"item":%q}`, strings.Repeat("x", 128)))
		if reply.Status != http.StatusOK {
			require.Contains(t, reply.Refused(http.StatusTooManyRequests, rank.CodeRateLimited), "may store 4 MiB a day")
			break
		}
		n.As(guest.Token).OK("DELETE", list, nil)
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
