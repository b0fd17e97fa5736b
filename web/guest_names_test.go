package web_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestAGuestCannotGetAnUnreadableName(t *testing.T) {
	t.Parallel()
	n := webtest.Start(t, memstore.New())
	n.OK("PUT", "game", `{"guests":true,"submit":"scores"}`)
	const astronaut = "Ann 👩\u200d🚀"
	guest := n.As(joinAsGuest(n.Client, "game", astronaut).Token)

	for name, cause := range map[string]string{"\u200b": "blank", "\u3164": "blank", "\u2800": "blank", "\u202ennA": "U+202E"} {
		joined := n.As("").Call("POST", "game/guests", map[string]string{"name": name})
		require.Contains(t, joined.Refused(http.StatusBadRequest, rank.CodeInvalid), cause)

		guest.OK("POST", "game/scores", map[string]any{"score": 1, "name": name})
		require.Equal(t, astronaut, n.Page("game/entries").Entries[0].Name, "the name in the token outranks a posted one")
	}
}
