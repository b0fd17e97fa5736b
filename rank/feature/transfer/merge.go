package transfer

import (
	"errors"
	"io"
	"slices"

	"github.com/tinylib/msgp/msgp"

	"github.com/rankcast/rankcast/rank/store"
)

// A run reads rows in order.
type run struct {
	head     store.Row
	from     *msgp.Reader
	outdated movers // whose rows it passes over
}

func (c *shardCopy) runs() (runs []*run) {
	var start int64
	for _, end := range c.ends {
		runs, start = append(runs, &run{from: msgp.NewReaderSize(io.NewSectionReader(c.file, start, end-start), bufferSize)}), end
	}
	runs[0].outdated = c.moved
	return runs
}

// next moves the head on, or returns io.EOF.
func (r *run) next() (err error) {
	for more := true; more; more = err == nil && r.outdated.has(r.head.ID) {
		for _, field := range [...]*string{&r.head.Key, &r.head.ID, &r.head.Record} {
			if err == nil {
				*field, err = r.from.ReadString()
			}
		}
	}
	return err
}

// each visits the rows in order.
func (s *snapshot) each(visit func(store.Row) error) error {
	var queue []*run // by head, the last first
	advance := func(r *run) (err error) {
		if err = r.next(); errors.Is(err, io.EOF) {
			return nil
		}
		i, _ := slices.BinarySearchFunc(queue, r, func(a, b *run) int { return b.head.Compare(a.head) })
		queue = slices.Insert(queue, i, r)
		return err
	}
	for i := range s.copies {
		for _, r := range s.copies[i].runs() {
			if err := advance(r); err != nil {
				return err
			}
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
