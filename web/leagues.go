package web

import (
	"cmp"
	"context"
	"strings"

	"github.com/rankcast/rankcast/cache"
	"github.com/rankcast/rankcast/hub"
	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/leagues"
)

// groupOf reads the player whose group a view shows, if any. Such a view has the whole group unless it gives a limit.
func (q *query) groupOf(view *rank.View) string {
	player := q.text("group_of")
	if player != "" && q.text("limit") == "" {
		view.Limit = leagues.MaxSize
	}
	return player
}

// watchGroup subscribes to a player's group. Those who watch one group share a view, whichever of its players they name,
// and so do those whose players have no group. The socket follows the player from one period's group to the next.
func (s *Server) watchGroup(c *call, sub hub.Subscription, player string) error {
	if sub.View.Segment != "" {
		return rank.CodeInvalid.New("group_of with segment cannot be watched; GET entries")
	}
	var view *rank.View
	err := c.withBoard(func(b *rank.Board) (err error) {
		view = new(*sub.View)
		if err = cmp.Or(leagues.Resolve(b, view), rank.CheckPlayer("group_of", player)); err == nil {
			view, err = view.Canonical(b, s.host.Now())
		}
		return err
	})
	if err != nil {
		return err
	}
	choose := func(fields rank.Fields) (string, cache.Source) {
		standing, _ := fields[leagues.Field].(leagues.Standing)
		return "group " + standing.Group + " " + view.Key(), func(ctx context.Context, b *rank.Board) (*rank.Page, error) {
			return s.leagues.GroupNamed(ctx, b, standing.Group, *view)
		}
	}
	sub.View, sub.Route = view, &hub.Route{Player: strings.Clone(player), Trigger: leagues.MemberChange(player), Choose: choose}
	return c.subscribe(sub)
}
