package transfer

import (
	"errors"
	"io"
	"slices"

	"github.com/tinylib/msgp/msgp"

	"github.com/rankcast/rankcast/rank/store"
)

// A run is rows in order: the one at its head, and a way to the next, or io.EOF.
type run struct {
	head store.Row
	next func() (store.Row, error)
}

func (c *shardCopy) runs() ([]*run, error) {
	contents, err := c.pages.Contents()
	pages, movers := msgp.NewReaderSize(contents, 32<<10), c.movers
	still := func() (row store.Row, err error) {
		for err == nil && (row.ID == "" || c.moved[row.ID]) {
			for _, field := range [...]*string{&row.Key, &row.ID, &row.Record} {
				if err == nil {
					*field, err = pages.ReadString()
				}
			}
		}
		return row, err
	}
	moving := func() (row store.Row, err error) {
		if len(movers) == 0 {
			return row, io.EOF
		}
		row, movers = movers[0], movers[1:]
		return row, nil
	}
	return []*run{{next: still}, {next: moving}}, err
}

// each visits the rows in order.
func (s *snapshot) each(visit func(store.Row) error) error {
	var queue []*run // by head, the last first
	advance := func(r *run) (err error) {
		if r.head, err = r.next(); errors.Is(err, io.EOF) {
			return nil
		}
		i, _ := slices.BinarySearchFunc(queue, r, func(a, b *run) int { return b.head.Compare(a.head) })
		queue = slices.Insert(queue, i, r)
		return err
	}
	for i := range s.copies {
		runs, err := s.copies[i].runs()
		if err != nil {
			return err
		}
		if err = errors.Join(advance(runs[0]), advance(runs[1])); err != nil {
			return err
		}
	}
	for len(queue) > 0 {
		r := queue[len(queue)-1]
		queue = queue[:len(queue)-1]
		if err := errors.Join(visit(r.head), advance(r)); err != nil {
			return err
		}
	}
	return nil
}
