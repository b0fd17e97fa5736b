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
	ends     []int64      // the offset at which each run ends
	outdated outdatedRows // of the first run
}

// outdatedRows are the rows of a run that do not count.
type outdatedRows struct {
	players changefeed.PlayerSet
	byIndex []bool // the rows of earlier sets of players; nil if there were none
}

func (o *outdatedRows) has(index int, player string) bool {
	return index < len(o.byIndex) && o.byIndex[index] || o.players.Has(player)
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

// addOutdated makes the rows of some players in the first run not count. Only
// the latest set stays in memory: the one before is exchanged for a flag on each row.
func (f *runFile) addOutdated(players changefeed.PlayerSet) (err error) {
	var byIndex []bool
	if f.outdated.players.Len() > 0 {
		r := f.readers()[0]
		for err = r.read(); err == nil; err = r.read() {
			byIndex = append(byIndex, r.isOutdated())
		}
		if !errors.Is(err, io.EOF) {
			return err
		}
		f.outdated.byIndex = byIndex
	}
	f.outdated.players = players
	return nil
}

// A runReader reads one run. Its head is the row that it read last.
type runReader struct {
	head     store.Row
	from     *msgp.Reader
	count    int // of the rows read
	outdated outdatedRows
}

func (f *runFile) readers() (readers []*runReader) {
	var start int64
	for _, end := range f.ends {
		readers, start = append(readers, &runReader{from: msgp.NewReaderSize(io.NewSectionReader(f, start, end-start), bufferSize)}), end
	}
	readers[0].outdated = f.outdated
	return readers
}

// read reads the next row, or returns io.EOF.
func (r *runReader) read() (err error) {
	for _, field := range [...]*string{&r.head.Key, &r.head.ID, &r.head.Record, &r.head.Extra} {
		if err == nil {
			*field, err = r.from.ReadString()
		}
	}
	r.count++
	return err
}

func (r *runReader) isOutdated() bool { return r.outdated.has(r.count-1, r.head.ID) }

// next is like read, but skips outdated rows.
func (r *runReader) next() error {
	for {
		if err := r.read(); err != nil || !r.isOutdated() {
			return err
		}
	}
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
