package client_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/web/client"
)

func TestConcurrentCallersGetTheirOwnOutcomes(t *testing.T) {
	t.Parallel()
	node, c := start(t, client.Config{}, direct)
	node.OK("PUT", "other", "{}")
	const callers, each = 60, 10
	var group sync.WaitGroup
	for i := range callers {
		group.Go(func() {
			player, board := fmt.Sprint("p", i), []string{"game", "other", "game", "missing", "\xff", ""}[i%6]
			for n := 1; n <= each; n++ {
				score := points(player, i)
				score.SkipRank = n%2 == 0
				result, err := c.Submit(t.Context(), board, score)
				if i%6 >= 3 {
					assert.True(t, client.HasCode(err, "board_not_found", "invalid_request"), err)
					continue
				}
				assert.NoError(t, err)
				assert.Equal(t, []any{player, client.Int(n * i), score.SkipRank}, []any{result.Player, result.Score, result.Rank == 0})

				for _, bad := range []client.Score{{Player: player, Score: "NaN"}, {Player: player, Score: "1", Meta: strings.Repeat("x", 1<<20)}} {
					if n == 1 {
						_, err = c.Submit(t.Context(), board, bad)
						assert.True(t, client.HasCode(err, "invalid_request"), err)
					}
				}
			}
		})
	}
	group.Wait()
	require.Equal(t, callers/3, node.Page("game/entries").Total)
}
