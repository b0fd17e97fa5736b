package web

import (
	"context"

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

// watchGroup subscribes to a player's group. The socket follows the player from one period's group to the next.
func (s *Server) watchGroup(c *call, sub hub.Subscription, player string) error {
	if sub.View.Segment != "" {
		return rank.CodeInvalid.New("group_of with segment cannot be watched; GET entries")
	}
	var view *rank.View
	err := c.withBoard(func(b *rank.Board) (err error) {
		view = new(*sub.View)
		if err = leagues.Resolve(b, player, view); err == nil {
			view, err = view.Canonical(b, s.host.Now())
		}
		return err
	})
	if err != nil {
		return err
	}
	sub.View, sub.Key = view, "group_of "+view.Key()+player
	sub.Source = func(ctx context.Context, b *rank.Board) (*rank.Page, error) {
		return s.leagues.GroupOn(ctx, b, player, *view)
	}
	return c.subscribe(sub)
}
