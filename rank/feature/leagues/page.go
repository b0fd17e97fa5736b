package leagues

import (
	"cmp"
	"context"
	"fmt"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// A GroupInfo describes the group that a page shows. The page has it in its Features, under Field.
type GroupInfo struct {
	Tier  string `json:"tier"`
	Group string `json:"group"`
	Size  int    `json:"size"` // the most players that it takes

	// Places up to PromoteTo go up, and those from DemoteFrom on go down. Each is 0 if none does.
	PromoteTo  int `json:"promote_to,omitzero"`
	DemoteFrom int `json:"demote_from,omitzero"`
}

// Resolve checks a view of a player's group, and fills in its defaults: the league's window, and the whole group.
func Resolve(b *rank.Board, player string, view *rank.View) error {
	l := leagueOf(b)
	if l == nil {
		return rank.CodeInvalid.New("group_of is for boards that have the league setting")
	}
	if view.Window = cmp.Or(view.Window, l.Window); view.Window != l.Window {
		return rank.CodeInvalid.New("group_of needs window to be the league's, %q", l.Window)
	}
	view.Limit = cmp.Or(view.Limit, MaxSize)
	return rank.CheckPlayer("group_of", player)
}

// Group reads a view of a player's group, ranked among themselves. The page is empty if they have no visible row in a group.
func (f *Feature) Group(ctx context.Context, board, player string, view rank.View) (*rank.Page, error) {
	return rank.WithBoard(ctx, f.host, board, func(b *rank.Board) (*rank.Page, error) { return f.GroupOn(ctx, b, player, view) })
}

// GroupOn is Group for a cache. Unless the view has a segment, the page stays valid until that group changes.
func (f *Feature) GroupOn(ctx context.Context, b *rank.Board, player string, view rank.View) (*rank.Page, error) {
	if err := Resolve(b, player, &view); err != nil {
		return nil, err
	}
	for {
		slot, err := view.Find(b, f.host.Now())
		if err != nil {
			return nil, err
		}
		page, err := f.readPage(ctx, slot, player, view)
		if err != nil || page.ReadSet.Slot.Period == slot.Period { // otherwise the period ended in between
			return page, err
		}
	}
}

func (f *Feature) readPage(ctx context.Context, slot rank.Slot, player string, view rank.View) (*rank.Page, error) {
	l := leagueOf(slot.Board)
	set := l.set(slot.Period, slot.Board.ShardOf(player))
	var g *group
	page, _, err := f.host.RankGroup(ctx, slot.Board, view, func(reader *rank.GroupReader) (rank.Group, error) {
		groups, err := readGroups(func(queries ...store.Query) ([]store.Answer, error) {
			answers, _, err := reader.Read(set.Shard, queries...)
			return answers, err
		}, set, []string{player})
		if err != nil {
			return rank.Group{}, err
		}
		if g = groups[0]; g != nil && g.Head == "" { // dropped meanwhile
			g = nil
		}
		return seatedIn(g), nil
	})
	if err != nil {
		return nil, err
	}
	if g == nil {
		page.DependOn(playerTopic(player))
		return page, nil
	}
	info := GroupInfo{Tier: tierName(l.Tiers, g.id.Section), Group: g.name(), Size: g.rules().size}
	info.PromoteTo, info.DemoteFrom = g.rules().limits(len(g.members()))
	page.Features = rank.Fields{Field: info}
	page.DependOn(playerTopic(player), groupTopic(info.Group))
	return page, nil
}

// seatedIn returns the players of a group, which may be nil. The engine reads their rows itself, so that
// the page of a final period follows moderation.
func seatedIn(g *group) rank.Group {
	var rows []store.Row
	key := Field
	if g != nil {
		for _, seat := range g.Rows {
			if seat.ID != "" {
				rows = append(rows, store.Row{ID: seat.ID})
			}
		}
		key = fmt.Sprint(Field, " ", g.name(), " ", len(g.Rows), " ", len(rows)) // seats are only added, and only erased
	}
	return rank.Group{Key: key, Size: len(rows), List: func(*rank.GroupReader) ([]store.Row, error) { return rows, nil }}
}
