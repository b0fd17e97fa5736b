package web

import (
	"net/http"
	"slices"
	"strings"

	"github.com/rankcast/rankcast/rank/batch"
	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/fault"
	"github.com/rankcast/rankcast/web/access"
)

func (s *Server) putBoard(c *call) error {
	return c.withBody(func(body []byte) error {
		if len(body) == 0 {
			body = []byte("{}") // every setting is optional
		}
		b, created, err := s.Engine.Catalog.Put(c.path("board"), body)
		if err != nil {
			return err
		}
		if created {
			return writeJSON(c.gin, http.StatusCreated, &b.Settings)
		}
		return c.reply(&b.Settings)
	})
}

func (s *Server) getBoard(c *call) error {
	if _, err := s.Engine.Catalog.Load(c.path("board")); err != nil {
		return err
	}
	return answer(c, func(b *board.Board) (*board.Settings, error) { return &b.Settings, nil })
}

func (s *Server) deleteBoard(c *call) error { return c.done(s.Engine.Catalog.Delete(c.path("board"))) }

func (s *Server) deleteWindow(c *call) error {
	return c.done(s.Engine.Catalog.DeleteWindow(c.path("board"), c.path("window")))
}

// resetBoard keeps the board's settings and viewers, and nothing about its players.
func (s *Server) resetBoard(c *call) error {
	_, err := s.Engine.Catalog.Amend(c.path("board"), func(record *board.Record) (func(*batch.Tx) error, error) {
		record.Generation = board.NewID()
		return nil, nil
	})
	return c.done(err)
}

func (s *Server) listBoards(c *call) error {
	after, limit := c.query.text("after"), c.query.whole("limit", 100, 1, 1000)
	if c.query.err != nil {
		return c.query.err
	}
	seesAll := c.caller.HasKey() || slices.Contains(c.caller.Boards, access.AllBoards) && c.caller.BoardID == ""
	boards, err := s.Engine.Catalog.List(after, limit+1, !seesAll)
	if err != nil {
		return err
	}
	for _, name := range c.caller.Boards {
		if seesAll || name <= after {
			continue
		}
		if b, err := s.Engine.Catalog.Load(name); err == nil && c.caller.Covers(b) {
			boards = append(boards, b)
		} else if err != nil && !fault.Is(err, fault.NoBoard, fault.Invalid) {
			return err
		}
	}
	slices.SortFunc(boards, func(a, b *board.Board) int { return strings.Compare(a.Name, b.Name) })
	boards = slices.CompactFunc(boards, func(a, b *board.Board) bool { return a.Name == b.Name })

	var list struct {
		Boards []*board.Settings `json:"boards"`
		Next   string            `json:"next,omitzero"`
	}
	if len(boards) > limit {
		boards, list.Next = boards[:limit], boards[limit-1].Name
	}
	for _, b := range boards {
		list.Boards = append(list.Boards, &b.Settings)
	}
	return c.reply(list)
}
