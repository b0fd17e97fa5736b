package transfer

import (
	"bufio"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
)

const (
	// Rows are dealt by player into parts of about partRows, each of which fits in memory.
	partRows = 20_000
	maxParts = 256

	// maxRehearsed is how many of one player's rows are tried, as they must share an op.
	maxRehearsed = 1000
)

// errRehearsed undoes an op.
var errRehearsed = errors.New("only a rehearsal")

// A part is a file of rows.
type part struct {
	rank.TempFile
	buffer *bufio.Writer
	rows   *gob.Encoder
}

// A verdict is the refusal of a line. The zero value is none.
type verdict struct {
	line int
	err  error
}

// note keeps the earlier of two refusals.
func (v *verdict) note(other verdict) {
	if other.err != nil && (v.err == nil || other.line < v.line) {
		*v = other
	}
}

// rehearse runs the rows of the doubtful groups on their players' cells and
// undoes them, so that the board's own rules say whether a total would overflow
// or an id is taken.
func (j *job) rehearse(ctx context.Context, all *groups, rows int) error {
	parts := make([]part, min(1+rows/partRows, maxParts))
	for i := range parts {
		spool, err := rank.NewTempFile()
		if err != nil {
			return err
		}
		defer spool.Close()
		buffer := bufio.NewWriterSize(spool, 16<<10)
		parts[i] = part{spool, buffer, gob.NewEncoder(buffer)}
	}
	err := j.each(ctx, func(row *sheet.Row) error {
		if i := all.index(row.Player); all[i].doubtful {
			return parts[i%len(parts)].rows.Encode(row)
		}
		return nil
	})
	var first verdict
	for i := 0; err == nil && i < len(parts); i++ {
		err = j.rehearsePart(ctx, parts[i], &first)
	}
	return cmp.Or(err, first.err)
}

func (p part) byPlayer() (map[string][]*sheet.Row, error) {
	if err := p.buffer.Flush(); err != nil {
		return nil, err
	}
	contents, err := p.Contents()
	players := map[string][]*sheet.Row{}
	for rows := gob.NewDecoder(contents); err == nil; {
		row := new(sheet.Row)
		if err = rows.Decode(row); errors.Is(err, io.EOF) {
			return players, nil
		}
		if len(players[row.Player]) < maxRehearsed {
			players[row.Player] = append(players[row.Player], row)
		}
	}
	return nil, err
}

func (j *job) rehearsePart(ctx context.Context, p part, first *verdict) error {
	players, err := p.byPlayer()
	if err != nil {
		return err
	}
	if ctx.Err() != nil {
		return errCalledOff
	}
	return j.rehearseLists(ctx, slices.Collect(maps.Values(players)), first)
}

// rehearseEach tries some lists of rows, and returns the first line's refusal.
func (j *job) rehearseEach(ctx context.Context, lists [][]*sheet.Row) error {
	var first verdict
	err := j.rehearseLists(ctx, lists, &first)
	return cmp.Or(err, first.err)
}

// rehearseLists tries each list by itself. The rows of a list are one player's.
func (j *job) rehearseLists(ctx context.Context, lists [][]*sheet.Row, first *verdict) error {
	return j.with(ctx, func(b *rank.Board) error {
		ops, verdicts := make([][]*rank.Op, b.Shards), make([]verdict, len(lists))
		for i, rows := range lists {
			op, err := j.rehearsal(b, rows, &verdicts[i])
			if err != nil {
				return err
			}
			shard := b.ShardOf(rows[0].Player)
			ops[shard] = append(ops[shard], op)
		}
		if err := rank.EachShard(b, func(shard int) error { return j.host.Shard(b, shard).Write(ctx, ops[shard]...) }); err != nil {
			return err
		}
		for _, v := range verdicts {
			first.note(v)
		}
		return nil
	})
}

// rehearsal returns an op that tries one player's rows, and puts nothing.
func (j *job) rehearsal(b *rank.Board, rows []*sheet.Row, outcome *verdict) (_ *rank.Op, err error) {
	op, postings, now := new(rank.Op), make([]posting, len(rows)), j.host.Now()
	for i, row := range rows {
		if postings[i], err = j.post(b, row, now); err != nil {
			return nil, err
		}
		op.Cells += j.cells(row)
	}
	op.Run = func(tx *rank.Tx) error {
		*outcome = verdict{}
		// Rows after a refused one run too, so that one read loads the cells of all.
		for _, p := range postings {
			if err := p.Run(p.open(j.host, tx, b)); err != nil && outcome.err == nil {
				*outcome = verdict{p.line, atLine(p.line, err)}
			}
		}
		return errRehearsed
	}
	return op, nil
}
