// Package names finds a board's players by name.
//
// A search of a small table or board reads all of it. The first search of a larger one turns on an
// index, which a task fills and each later write keeps up. So a board that nobody searches pays nothing.
package names

import (
	"context"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// A Feature finds players. Once it is registered, all its methods may be called at once.
type Feature struct {
	host *rank.Host

	// A search reads a table of up to smallTable rows, or a board of up to smallBoard cells, without the index.
	smallTable, smallBoard int

	// While the index is being filled, a search reads a board of up to mediumBoard cells without it, and so misses nobody.
	mediumBoard int

	// maxWordsRead is how many of the index's rows one search considers.
	maxWordsRead int

	// Resolve uses the index only if the board has over lookupCost cells for each name and shard.
	lookupCost int
}

// New returns the feature, for Engine.Use.
func New() *Feature {
	return &Feature{smallTable: rank.MaxLimit, smallBoard: 4000, mediumBoard: 60_000, maxWordsRead: 1000, lookupCost: 3 * firstRead}
}

// Register implements rank.Feature.
func (f *Feature) Register(h *rank.Host) {
	f.host = h
	h.HandleTask(fillTask, f.fill)
	h.OnRowChange(onRowChange)
	h.OnScore(func(p *rank.PlayerTx, _ rank.Points) error {
		onScore(p)
		return nil
	})
	h.OnStatus(onScore)
	h.OnRename(onRename)
	h.OnForget(onForget)
	h.OnListPlayers(playerTables)
}

// A Player is a player's id, and their name if they have one.
type Player struct{ ID, Name string }

// scanCells is about how many cells one read of a scan returns.
const scanCells = 400

// scan returns some of the players who have a cell in a table, and the cursor to go on from, which is empty at the end.
func scan(ctx context.Context, shard rank.Shard, table store.Table, cursor string) (players []string, next string, _ error) {
	answers, err := shard.Read(ctx, store.Query{Op: store.Scan, Table: table, ID: cursor, Limit: scanCells})
	if err != nil {
		return nil, "", err
	}
	for _, row := range answers[0].Rows {
		players = append(players, row.ID)
	}
	return players, answers[0].Value, nil
}

// eachPlayer visits every player of a board without the index. It first visits a player with their name, if
// they have one, and may then visit them again without it.
func (f *Feature) eachPlayer(ctx context.Context, b *rank.Board, visit func(Player)) error {
	for n := range b.Shards {
		shard := f.host.Shard(b, n)
		tables, err := f.host.PlayerTables(ctx, b, n)
		if err != nil {
			return err
		}
		for i, table := range tables {
			for cursor, more := "", true; more; more = cursor != "" {
				var players []string
				if players, cursor, err = scan(ctx, shard, table, cursor); err != nil {
					return err
				}
				if err = f.visitAll(ctx, shard, players, i == 0, visit); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// visitAll visits the players who were found in a table. It reads their names only if that is the table of profiles.
func (f *Feature) visitAll(ctx context.Context, shard rank.Shard, players []string, areProfiles bool, visit func(Player)) (err error) {
	names := make([]string, len(players))
	if areProfiles && len(players) > 0 {
		if names, err = f.host.Names(ctx, shard, players...); err != nil {
			return err
		}
	}
	for i, player := range players {
		visit(Player{player, names[i]})
	}
	return nil
}

// isWithin reports whether a scan of a board costs no more than reading so many cells.
func (f *Feature) isWithin(ctx context.Context, b *rank.Board, limit int) (bool, error) {
	const tableCost = 20 // a read takes about as long as so many cells
	cells := 0
	for n := 0; n < b.Shards && cells <= limit; n++ {
		tables, err := f.host.PlayerTables(ctx, b, n)
		if err != nil {
			return false, err
		}
		queries := make([]store.Query, len(tables))
		for i, table := range tables {
			queries[i] = store.Query{Op: store.Size, Table: table}
		}
		answers, err := f.host.Shard(b, n).Read(ctx, queries...)
		if err != nil {
			return false, err
		}
		for _, answer := range answers {
			cells += tableCost + answer.Count
		}
	}
	return cells <= limit, nil
}
