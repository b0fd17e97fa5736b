package names

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// DefaultLimit is how many players a Search without a Limit returns.
const DefaultLimit = 20

// A Search asks for the players whose name, or id if they have none, has Name at the start of a
// word, whatever the letter case, accents or Unicode form. Name may go on over several words.
type Search struct {
	rank.Table // in which to rank them
	Name       string
	Limit      int

	// Everyone includes the players who have no visible row in the table. It is for moderators.
	Everyone bool
}

// A Found is a player's row. Rank is nil if they are unranked or have no visible row. With no visible row, Score is 0.
type Found struct {
	Rank *int `json:"rank"`
	rank.Entry
	Hidden bool `json:"hidden,omitzero"`
}

// Results are the players whom a Search found, in order of name.
type Results struct {
	Entries []Found `json:"entries"`

	// Partial says that too many words match for all to be considered. A longer Name finds the others.
	Partial bool `json:"partial,omitzero"`

	// Settling says that players may be missing until the index is filled, or that the table is settling.
	Settling bool `json:"settling,omitzero"`
}

// A candidate is a player who matches, with their searchText.
type candidate struct{ text, player string }

// A list is the ranked or the unranked rows of the table.
type list struct {
	unranked bool
	rows     store.Table
}

// A search is the state of one call of Feature.Search.
type search struct {
	*Feature
	Search
	board      *rank.Board
	prefix     string
	lists      []list
	candidates []candidate
	results    Results
}

// Search finds players by name. Its work is bounded, however large the board.
func (f *Feature) Search(ctx context.Context, board string, query Search) (*Results, error) {
	query.Limit = cmp.Or(query.Limit, DefaultLimit)
	prefix := searchText(query.Name)
	if prefix == "" || strings.Contains(prefix, "\x00") {
		return nil, rank.CodeInvalid.New("name must be the start of a word of a player's name")
	}
	if err := rank.CheckRange("limit", query.Limit, 1, rank.MaxLimit); err != nil {
		return nil, err
	}
	return rank.WithBoard(ctx, f.host, board, func(b *rank.Board) (*Results, error) {
		s := &search{Feature: f, Search: query, board: b, prefix: prefix}
		if err := s.run(ctx); err != nil {
			return nil, err
		}
		return &s.results, nil
	})
}

func (s *search) run(ctx context.Context) error {
	total, err := s.findLists(ctx)
	if err != nil {
		return err
	}
	if !s.Everyone && total <= s.smallTable {
		err = s.readTable(ctx)
	} else {
		err = s.readBoard(ctx)
	}
	if err != nil {
		return err
	}
	slices.SortFunc(s.candidates, func(a, b candidate) int {
		return cmp.Or(strings.Compare(a.text, b.text), strings.Compare(a.player, b.player))
	})
	players, err := s.choose(ctx)
	if err != nil || len(players) == 0 {
		return err
	}
	return s.describe(ctx, players)
}

// findLists sets lists, with the unranked rows only if there are any, and returns how many rows they have.
func (s *search) findLists(ctx context.Context) (total int, _ error) {
	ranked, err := s.host.Standings().Page(ctx, s.board, &rank.View{Table: s.Table})
	if err != nil {
		return 0, err
	}
	unranked, err := s.host.Standings().Page(ctx, s.board, &rank.View{Table: s.Table, Unranked: true})
	if err != nil {
		return 0, err
	}
	s.lists = []list{{rows: ranked.ReadSet.Slot.Rows(false)}}
	if unranked.Total > 0 {
		s.lists = append(s.lists, list{unranked: true, rows: ranked.ReadSet.Slot.Unranked()})
	}
	return ranked.Total + unranked.Total, nil
}

// consider makes a player a candidate if they match.
func (s *search) consider(p Player) {
	text := searchText(cmp.Or(p.Name, p.ID))
	if strings.Contains(text, s.prefix) && slices.ContainsFunc(wordStarts(text), func(start int) bool { return strings.HasPrefix(text[start:], s.prefix) }) {
		s.candidates = append(s.candidates, candidate{text, p.ID})
	}
}

func (s *search) readTable(ctx context.Context) error {
	for _, l := range s.lists {
		page, err := s.host.Standings().Page(ctx, s.board, &rank.View{Table: s.Table, Unranked: l.unranked, Limit: rank.MaxLimit})
		if err != nil {
			return err
		}
		for _, e := range page.Entries {
			s.consider(Player{e.Player, e.Name})
		}
		s.results.Partial = s.results.Partial || page.Next != "" // it has just grown
	}
	return nil
}

// readBoard finds the candidates among all the board's players.
func (s *search) readBoard(ctx context.Context) error {
	if !hasIndex(s.board) {
		scanned, err := s.scanIfWithin(ctx, s.smallBoard)
		if scanned || err != nil {
			return err
		}
		if s.board, err = s.turnOn(ctx, s.board); err != nil {
			return err
		}
	}
	if err := s.readIndex(ctx); err != nil || !s.results.Settling {
		return err
	}
	_, err := s.scanIfWithin(ctx, s.mediumBoard)
	return err
}

// scanIfWithin finds all the candidates anew without the index, unless the board has more than so many cells.
func (s *search) scanIfWithin(ctx context.Context, limit int) (scanned bool, _ error) {
	if within, err := s.isWithin(ctx, s.board, limit); !within {
		return false, err
	}
	s.candidates, s.results = nil, Results{}
	seen := map[string]bool{}
	return true, s.eachPlayer(ctx, s.board, func(p Player) {
		if !seen[p.ID] {
			seen[p.ID] = true
			s.consider(p)
		}
	})
}

// choose returns the first Limit of the sorted candidates whom the caller may see.
func (s *search) choose(ctx context.Context) (chosen []string, err error) {
	var players []string
	for _, c := range slices.Compact(s.candidates) {
		players = append(players, c.player)
	}
	for size := 2 * s.Limit; len(players) > 0 && len(chosen) < s.Limit; size *= 4 {
		some := players[:min(size, len(players))]
		if players = players[len(some):]; !s.Everyone {
			if some, err = s.visible(ctx, some); err != nil {
				return nil, err
			}
		}
		chosen = append(chosen, some...)
	}
	return chosen[:min(len(chosen), s.Limit)], nil
}

// visible returns those of the players who are in one of the lists, in the same order.
func (s *search) visible(ctx context.Context, players []string) ([]string, error) {
	listed := map[string]bool{}
	for _, l := range s.lists {
		found, err := s.host.PlayersIn(ctx, s.board, l.rows, players)
		if err != nil {
			return nil, err
		}
		for _, player := range found {
			listed[player] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(players), func(player string) bool { return !listed[player] }), nil
}

// describe fills in the results.
func (s *search) describe(ctx context.Context, players []string) error {
	found := map[string]Found{}
	for _, l := range s.lists {
		page, err := s.host.Standings().Page(ctx, s.board, &rank.View{Table: s.Table, Unranked: l.unranked, Players: players, Limit: len(players)})
		if err != nil {
			return err
		}
		s.results.Settling = s.results.Settling || page.Settling
		for _, e := range page.Entries {
			e.NullRank = nil // a Found writes its own
			row := Found{Entry: e}
			if !l.unranked {
				row.Rank = &e.Rank
			}
			found[e.Player] = row
		}
	}
	if s.Everyone {
		others, err := s.host.DescribePlayers(ctx, s.board, slices.DeleteFunc(slices.Clone(players), func(p string) bool { return found[p].Player != "" }))
		if err != nil {
			return err
		}
		for _, p := range others {
			found[p.Player] = Found{Entry: rank.Entry{Player: p.Player, Score: "0", Profile: p.Profile}, Hidden: p.Hidden}
		}
	}
	for _, player := range players {
		if row, ok := found[player]; ok {
			s.results.Entries = append(s.results.Entries, row)
			delete(found, player) // a player who was renamed during the search may be a candidate twice
		}
	}
	return nil
}
