package quiz

import (
	"cmp"
	"context"
	"slices"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// lobbyTable has a row for each player who has joined. Its key is the negated Unix millisecond, so the newest is first.
var lobbyTable = rank.PerPlayer(store.Table{Name: "lobby", Kind: store.Plain})

// A Lobby counts the players who have joined a quiz, and lists the newest of them.
type Lobby struct {
	Total   int                 `json:"total"`
	Players []rank.ListedPlayer `json:"players"`
}

// A Member is a player who has joined, under the name that the board shows.
type Member struct {
	Player string `json:"player"`
	Name   string `json:"name,omitzero"`
}

// Join adds a player to the lobby, and stores their name so that a moderator can change it before they score.
// Joining again changes nothing. A reset empties the lobby, and an erase takes the player out.
func (f *Feature) Join(ctx context.Context, name string, who Contestant) (*Member, error) {
	if err := who.check(); err != nil {
		return nil, err
	}
	return rank.WithBoard(ctx, f.host, name, func(b *rank.Board) (*Member, error) {
		member := &Member{Player: who.ID}
		return member, f.host.Do(ctx, b, &rank.PlayerOp{Player: who.ID, Run: func(p *rank.PlayerTx) (err error) {
			if p.Get(lobbyTable, p.ID) == "" {
				p.Put(lobbyTable, p.ID, store.IntKey(-p.Now.UnixMilli()))
				err = p.UpdateProfile(who.Own, who.Name, nil)
			}
			member.Name = p.Profile().Name
			return err
		}})
	})
}

// Member returns a player who has joined, or a CodeNoPlayer error.
func (f *Feature) Member(ctx context.Context, name, player string) (*Member, error) {
	if err := rank.CheckPlayer("player", player); err != nil {
		return nil, err
	}
	return rank.WithBoard(ctx, f.host, name, func(b *rank.Board) (*Member, error) {
		names, err := f.host.Names(ctx, f.host.Shard(b, b.ShardOf(player)), player)
		if err != nil {
			return nil, err
		}
		row, err := f.host.Standings().Cell(ctx, b, lobbyTable, player)
		return &Member{player, names[0]}, cmp.Or(err, checkJoined(player, row, names[0]))
	})
}

// checkJoined refuses a player who has no row in the lobby. A stored name does as well as a row,
// because a player may have answered without joining.
func checkJoined(player, row, name string) error {
	if row == "" && name == "" {
		return rank.CodeNoPlayer.New("player %q has not joined, or was removed by an erase or a reset; join again", player)
	}
	return nil
}

// admit refuses a player who must have joined and has not. It runs in their op, so no erase or reset can come in between.
func (who *Contestant) admit(p *rank.PlayerTx) error {
	if !who.Joined {
		return nil
	}
	return checkJoined(p.ID, p.Get(lobbyTable, p.ID), p.Profile().Name)
}

// Lobby returns how many players have joined, and up to limit of them, newest first.
func (f *Feature) Lobby(ctx context.Context, name string, limit int) (*Lobby, error) {
	return rank.WithBoard(ctx, f.host, name, func(b *rank.Board) (*Lobby, error) {
		shards := make([][]store.Answer, b.Shards)
		err := rank.EachShard(b, func(shard int) (err error) {
			shards[shard], err = f.host.Shard(b, shard).Read(ctx,
				store.Query{Op: store.Size, Table: lobbyTable}, store.Query{Op: store.Range, Table: lobbyTable, Limit: limit})
			return err
		})
		if err != nil {
			return nil, err
		}
		lobby := &Lobby{}
		var rows []store.Row
		for _, answers := range shards {
			lobby.Total, rows = lobby.Total+answers[0].Count, append(rows, answers[1].Rows...)
		}
		slices.SortFunc(rows, store.Row.Compare)
		players := make([]string, min(limit, len(rows)))
		for i := range players {
			players[i] = rows[i].ID
		}
		lobby.Players, err = f.host.DescribePlayers(ctx, b, players)
		return lobby, err
	})
}
