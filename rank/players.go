package rank

import (
	"cmp"
	"context"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/store"
)

// There is no index of all players, because it would double the cost of a simple board. Instead the list scans every
// table that has players, and returns each player only at the first cell that they have in any of them.

const (
	// scanCells is about how many cells one step of the scan reads.
	scanCells = 200

	// scanSteps bounds the work for one page, which may therefore be short.
	scanSteps = 50
)

// A ListedPlayer is a player about whom a board stores anything.
type ListedPlayer struct {
	Player string `json:"player"`
	board.Profile
	Hidden bool `json:"hidden,omitzero"`
}

// A PlayerList is a page of a board's players, in no order. The last page has no Next.
type PlayerList struct {
	Entries []ListedPlayer `json:"entries"`
	Next    string         `json:"next,omitzero"`
}

// A playerCursor is where the next page of players starts.
type playerCursor struct {
	Source sourceID `json:"s"`
	Scan   string   `json:"c,omitzero"`

	// If a page ended partway through a step, End is the scan cursor after that step, and Last is the last player returned.
	End  string `json:"e,omitzero"`
	Last string `json:"p,omitzero"`
}

// Players lists every player about whom a board stores anything. after is empty, or the Next of
// an earlier page. Each player appears once, unless the board changes meanwhile: then any may
// appear twice, and one who is hidden or first appears in another table may be missed.
func (e *Engine) Players(ctx context.Context, name, after string, limit int) (*PlayerList, error) {
	return WithBoard(ctx, e.host, name, func(b *Board) (*PlayerList, error) { return e.host.players(ctx, b, after, pageLimit(limit)) })
}

func (h *Host) players(ctx context.Context, b *board.Board, after string, limit int) (*PlayerList, error) {
	var at playerCursor
	if after != "" {
		text, err := base64.RawURLEncoding.DecodeString(after)
		if err != nil || json.Unmarshal(text, &at) != nil {
			return nil, fault.Invalid.New("after must be the next of an earlier list of players")
		}
	}
	sources, err := h.playerSources(ctx, b)
	if err != nil {
		return nil, err
	}
	i, exists := slices.BinarySearchFunc(sources, at.Source, func(s playerSource, id sourceID) int { return s.compare(id) })
	if !exists {
		at = playerCursor{}
	}
	var players []string
	for step := 0; i < len(sources) && len(players) < limit && step < scanSteps; step++ {
		found, end, err := h.scanPlayers(ctx, b, sources[:i+1], at.Scan)
		if err != nil {
			return nil, err
		}
		if end == at.End {
			found = slices.DeleteFunc(found, func(player string) bool { return player <= at.Last })
		}
		if room := limit - len(players); len(found) > room {
			found, at.End, at.Last = found[:room], end, found[room-1]
		} else if at = (playerCursor{Scan: end}); end == "" {
			i++
		}
		players = append(players, found...)
	}

	list := &PlayerList{}
	if i < len(sources) {
		at.Source = sources[i].sourceID
		text, _ := json.Marshal(at) // its text is valid, as are all names of tables and players
		list.Next = base64.RawURLEncoding.EncodeToString(text)
	}
	list.Entries, err = h.DescribePlayers(ctx, b, players)
	return list, err
}

// scanPlayers scans one step of the last source. It returns, sorted, the players whose first
// cell in any of the sources is in that step.
func (h *Host) scanPlayers(ctx context.Context, b *board.Board, sources []playerSource, cursor string) (players []string, next string, err error) {
	source, earlier := sources[len(sources)-1], sources[:len(sources)-1]
	answers, err := h.Shard(b, source.Shard).Read(ctx, store.Query{Op: store.Scan, Table: source.Table, ID: cursor, Limit: scanCells})
	if err != nil {
		return nil, "", err
	}
	scanned := map[string]bool{}
	for _, row := range answers[0].Rows {
		scanned[row.ID], players = true, append(players, source.owner(row.ID))
	}
	slices.Sort(players)
	players = slices.Compact(players)
	if source.First != nil {
		players, err = h.filterPlayers(ctx, b, source, players, func(cell string) bool { return scanned[cell] })
	}
	for _, other := range slices.Backward(earlier) { // the period before is the likeliest to have them
		if err != nil || len(players) == 0 {
			break
		}
		players, err = h.filterPlayers(ctx, b, other, players, func(cell string) bool { return cell == "" })
	}
	return players, answers[0].Value, err
}

// DescribePlayers reads the profile of each of some players, and whether they are hidden.
func (h *Host) DescribePlayers(ctx context.Context, b *board.Board, players []string) ([]ListedPlayer, error) {
	listed := make([]ListedPlayer, len(players))
	for shard := range b.Shards {
		var queries []store.Query
		var targets []*ListedPlayer
		for i, player := range players {
			if b.ShardOf(player) == shard {
				listed[i].Player, targets = player, append(targets, &listed[i])
				queries = append(queries, store.Query{Op: store.Get, Table: board.Profiles, ID: player}, store.Query{Op: store.Get, Table: board.States, ID: player})
			}
		}
		if len(queries) == 0 {
			continue
		}
		answers, err := h.Shard(b, shard).Read(ctx, queries...)
		if err != nil {
			return nil, err
		}
		for i, target := range targets {
			target.Profile, target.Hidden = board.ParseProfile(answers[2*i].Value), board.ParseState(answers[2*i+1].Value).Hidden
		}
	}
	return listed, nil
}

// A sourceID orders the tables that have players.
type sourceID struct {
	Feature int    `json:"f,omitzero"` // 0 for the engine's own tables
	Shard   int    `json:"n,omitzero"`
	Name    string `json:"t"`
}

func (s sourceID) compare(other sourceID) int {
	return cmp.Or(s.Feature-other.Feature, s.Shard-other.Shard, strings.Compare(s.Name, other.Name))
}
