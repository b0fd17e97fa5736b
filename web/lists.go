package web

import (
	"cmp"

	"github.com/gin-gonic/gin"

	"github.com/rankcast/rankcast/hub"
	"github.com/rankcast/rankcast/rank/feature/lists"
)

// list returns the list that the path names. It refuses a token that is not its player's.
func (c *call) list() (lists.List, error) {
	c.forbidCaching()
	player, err := c.caller.ActsAs(c.path("player"))
	return lists.List{Player: player, Name: c.path("list"), Own: !c.caller.HasKey()}, err
}

func (s *Server) listLists(c *call) error {
	list, err := c.list()
	if err != nil {
		return err
	}
	summaries, err := s.lists.Lists(c.ctx, c.board(), list.Player)
	return c.respond(gin.H{"lists": summaries}, err)
}

func (s *Server) getList(c *call) error {
	list, err := c.list()
	if err != nil {
		return err
	}
	return c.respond(s.lists.Page(c.ctx, c.board(), list))
}

func (s *Server) watchList(c *call) error {
	list, err := c.list()
	key, source, badList := s.lists.Source(list)
	if err = cmp.Or(err, badList); err != nil {
		return err
	}
	return c.subscribe(hub.Subscription{Key: key, Source: source})
}

func (s *Server) addToList(c *call) error {
	var change lists.Change
	list, err := c.list()
	if err = cmp.Or(err, c.decode(&change)); err != nil {
		return err
	}
	return c.respond(s.lists.Add(c.ctx, c.board(), list, change))
}

func (s *Server) clearList(c *call) error {
	item, id := c.query.text("item"), c.query.text("id")
	list, err := c.list()
	if err = cmp.Or(err, c.query.err); err != nil {
		return err
	}
	return c.respond(s.lists.Clear(c.ctx, c.board(), list, item, id))
}
