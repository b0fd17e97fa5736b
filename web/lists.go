package web

import (
	"cmp"
	"context"

	"github.com/gin-gonic/gin"

	"github.com/rankcast/rankcast/hub"
	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/lists"
)

// list returns the one in the path, if it is the caller's or they have a key.
func (c *call) list() (lists.List, error) {
	c.forbidCaching()
	player, err := c.caller.ActsAs(c.path("player"))
	list := lists.List{Player: player, Name: c.path("list"), Own: !c.caller.HasKey()}
	if c.caller.BoardID != "" {
		list.Guest = new(c.address())
	}
	return list, err
}

func (s *Server) listLists(c *call) error {
	list, err := c.list()
	if err != nil {
		return err
	}
	return answer(c, func(b *rank.Board) (gin.H, error) {
		headings, err := lists.Of(c.ctx, s.host, b, list.Player)
		return gin.H{"lists": headings}, err
	})
}

func (s *Server) getList(c *call) error {
	list, err := c.list()
	if err != nil {
		return err
	}
	return answer(c, func(b *rank.Board) (*rank.Page, error) { return lists.Page(c.ctx, s.host, b, list) })
}

func (s *Server) watchList(c *call) error {
	list, err := c.list()
	if err = cmp.Or(err, list.Check()); err != nil {
		return err
	}
	return c.subscribe(hub.Subscription{
		Key:    "list\x00" + list.Player + "\x00" + list.Name,
		Source: func(ctx context.Context, b *rank.Board) (*rank.Page, error) { return lists.Page(ctx, s.host, b, list) },
	})
}

func (s *Server) addToList(c *call) error {
	var change lists.Change
	list, err := c.list()
	if err = cmp.Or(err, c.decode(&change)); err != nil {
		return err
	}
	return answer(c, func(b *rank.Board) (*lists.Result, error) { return lists.Add(c.ctx, s.host, b, list, change) })
}

func (s *Server) clearList(c *call) error {
	item, id := c.query.text("item"), c.query.text("id")
	list, err := c.list()
	if err = cmp.Or(err, c.query.err); err != nil {
		return err
	}
	return answer(c, func(b *rank.Board) (*lists.Result, error) { return lists.Clear(c.ctx, s.host, b, list, item, id) })
}
