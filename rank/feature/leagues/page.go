package leagues

import (
	"cmp"
	"context"
	"fmt"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/results"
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

// Resolve checks a view of a group, and fills in its defaults: the league's window, and the whole group.
func Resolve(b *rank.Board, view *rank.View) error {
	l := leagueOf(b)
	if l == nil {
		return rank.CodeInvalid.New("group_of is for boards that have the league setting")
	}
	if view.Window = cmp.Or(view.Window, l.Window); view.Window != l.Window {
		return rank.CodeInvalid.New("group_of needs window to be the league's, %q", l.Window)
	}
	view.Limit = cmp.Or(view.Limit, MaxSize)
	return nil
}

// Group reads a view of a player's group, ranked among themselves. The page is empty if they have no visible row in a group.
func (f *Feature) Group(ctx context.Context, board, player string, view rank.View) (*rank.Page, error) {
	if err := rank.CheckPlayer("group_of", player); err != nil {
		return nil, err
	}
	return rank.WithBoard(ctx, f.host, board, func(b *rank.Board) (*rank.Page, error) {
		return f.readPage(ctx, b, view, func(reader *rank.GroupReader, period int64) (*group, error) {
			set := leagueOf(b).set(period, b.ShardOf(player))
			groups, err := readGroups(func(queries ...store.Query) ([]store.Answer, error) {
				answers, _, err := reader.Read(set.Shard, queries...)
				return answers, err
			}, set, []string{player})
			if err != nil {
				return nil, err
			}
			return groups[0], nil
		})
	})
}

// GroupNamed is Group for a cache, by the name in a Standing. The page is empty if the view's period has no such group.
// Unless the view has a segment, it stays valid until that group changes.
func (f *Feature) GroupNamed(ctx context.Context, b *rank.Board, name string, view rank.View) (*rank.Page, error) {
	page, err := f.readPage(ctx, b, view, func(reader *rank.GroupReader, period int64) (*group, error) {
		set, id, isName := leagueOf(b).parseName(name)
		if !isName || set.Period != period {
			return nil, nil //nolint:nilnil // there is no such group
		}
		answers, _, err := reader.Read(set.Shard, blockQuery(set, id.String()))
		if err != nil {
			return nil, err
		}
		return &group{results.ParseBlock(answers[0].Value), set, id}, nil
	})
	if err == nil {
		page.DependOn(groupChange(name))
	}
	return page, err
}

// A groupFinder reads one of a period's groups. It may return nil, or a group that is not stored.
type groupFinder func(reader *rank.GroupReader, period int64) (*group, error)

func (f *Feature) readPage(ctx context.Context, b *rank.Board, view rank.View, find groupFinder) (*rank.Page, error) {
	if err := Resolve(b, &view); err != nil {
		return nil, err
	}
	for {
		slot, err := view.Find(b, f.host.Now())
		if err != nil {
			return nil, err
		}
		var g *group
		page, _, err := f.host.RankGroup(ctx, b, view, func(reader *rank.GroupReader) (_ rank.Group, err error) {
			if g, err = find(reader, slot.Period); g != nil && g.Head == "" {
				g = nil
			}
			return seatedIn(g), err
		})
		if err != nil {
			return nil, err
		}
		if page.ReadSet.Slot.Period != slot.Period { // the period ended in between
			continue
		}
		if g != nil {
			info := GroupInfo{Tier: tierName(leagueOf(b).Tiers, g.id.Section), Group: g.name(), Size: g.rules().size}
			info.PromoteTo, info.DemoteFrom = g.rules().limits(len(g.members()))
			page.Features = rank.Fields{Field: info}
		}
		return page, nil
	}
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
