package standings

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/tinylib/msgp/msgp"

	"github.com/rankcast/rankcast/rank/internal/changefeed"
	"github.com/rankcast/rankcast/rank/internal/tempfile"
	"github.com/rankcast/rankcast/rank/store"
)

const bufferSize = 32 << 10

// A runFile holds sorted runs of rows, one after another, for an external merge sort.
type runFile struct {
	tempfile.File
	out      *msgp.Writer
	ends     []int64              // the offset at which each run ends
	outdated changefeed.PlayerSet // whose rows in the first run do not count
}

func newRunFile() (*runFile, error) {
	file, err := tempfile.New()
	return &runFile{File: file, out: msgp.NewWriterSize(file, bufferSize)}, err
}

func (f *runFile) write(rows []store.Row) (err error) {
	for _, row := range rows {
		err = cmp.Or(err, f.out.WriteString(row.Key), f.out.WriteString(row.ID), f.out.WriteString(row.Record), f.out.WriteString(row.Extra))
	}
	return err
}

func (f *runFile) endRun() error {
	if err := f.out.Flush(); err != nil {
		return err
	}
	contents, err := f.Contents()
	f.ends = append(f.ends, contents.Size())
	return err
}

// A runReader reads one run. Its head is the row that it read last.
type runReader struct {
	head store.Row
	from *msgp.Reader
	skip changefeed.PlayerSet
}

func (f *runFile) readers() (readers []*runReader) {
	var start int64
	for _, end := range f.ends {
		readers, start = append(readers, &runReader{from: msgp.NewReaderSize(io.NewSectionReader(f, start, end-start), bufferSize)}), end
	}
	readers[0].skip = f.outdated
	return readers
}

// next reads the next row, or returns io.EOF.
func (r *runReader) next() (err error) {
	for more := true; more; more = err == nil && r.skip.Has(r.head.ID) {
		for _, field := range [...]*string{&r.head.Key, &r.head.ID, &r.head.Record, &r.head.Extra} {
			if err == nil {
				*field, err = r.from.ReadString()
			}
		}
	}
	return err
}

// mergeRuns visits the rows of all runs in order, until visit fails.
func mergeRuns(files []*runFile, visit func(store.Row) error) error {
	var queue []*runReader // the one with the best head is last
	advance := func(r *runReader) (err error) {
		if err = r.next(); errors.Is(err, io.EOF) {
			return nil
		}
		i, _ := slices.BinarySearchFunc(queue, r, func(a, b *runReader) int { return b.head.Compare(a.head) })
		queue = slices.Insert(queue, i, r)
		return err
	}
	for _, file := range files {
		for _, r := range file.readers() {
			if err := advance(r); err != nil {
				return err
			}
		}
	}
	for len(queue) > 0 {
		r := queue[len(queue)-1]
		queue = queue[:len(queue)-1]
		if err := cmp.Or(visit(r.head), advance(r)); err != nil {
			return err
		}
	}
	return nil
}
