package rank

import (
	"context"
	"slices"
	"strings"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/store"
)

// hiddenIndex has a row for each hidden player of a shard, whether or not they
// have scored. All have one key, so they are in order of id.
var hiddenIndex = board.PerPlayer(store.Table{Name: "hidden", Kind: store.Plain})

var hiddenKey = store.IntKey(0)

func setHidden(p *ledger.PlayerTx, hidden bool) {
	key := ""
	if p.State.Hidden = hidden; hidden {
		key = hiddenKey
	}
	p.Put(hiddenIndex, p.ID, key)
}

// A HiddenPlayer is a player who has no rank until a moderator shows them again.
type HiddenPlayer struct {
	Player string `json:"player"`
	board.Profile
}

// HiddenPlayers is a page of a board's hidden players, ordered by id.
type HiddenPlayers struct {
	Total   int            `json:"total"`
	Players []HiddenPlayer `json:"players"`
	Next    string         `json:"next,omitzero"`
}

// Hidden lists the hidden players whose ids come after the given one.
func (e *Engine) Hidden(ctx context.Context, name, after string, limit int) (*HiddenPlayers, error) {
	return WithBoard(ctx, e.host, name, func(b *Board) (*HiddenPlayers, error) { return e.host.hidden(ctx, b, after, pageLimit(limit)) })
}

func (h *Host) hidden(ctx context.Context, b *board.Board, after string, limit int) (*HiddenPlayers, error) {
	rows := store.Query{Op: store.Range, Table: hiddenIndex, Key: hiddenKey, ID: after, Limit: limit + 1, With: board.Profiles.Name}
	answers := make([][]store.Answer, b.Shards)
	err := batch.Each(b.Shards, func(shard int) (err error) {
		answers[shard], err = h.Shard(b, shard).Read(ctx, rows, store.Query{Op: store.Size, Table: hiddenIndex})
		return err
	})
	if err != nil {
		return nil, err
	}
	list := &HiddenPlayers{}
	for _, found := range answers {
		list.Total += found[1].Count
		for _, row := range found[0].Rows {
			list.Players = append(list.Players, HiddenPlayer{row.ID, board.ParseProfile(row.Record)})
		}
	}
	slices.SortFunc(list.Players, func(p, q HiddenPlayer) int { return strings.Compare(p.Player, q.Player) })
	if len(list.Players) > limit {
		list.Players, list.Next = list.Players[:limit], list.Players[limit-1].Player
	}
	return list, nil
}
