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
	// Rows are split by player into partitions of about partitionRows, each of which fits in memory.
	partitionRows = 20_000
	maxPartitions = 256

	// maxDryRunRows is how many of one player's rows are tried, as they must share an op.
	maxDryRunRows = 1000
)

// errDryRun makes an op fail, so that it commits nothing.
var errDryRun = errors.New("only a dry run")

// A partition is a file of rows.
type partition struct {
	rank.TempFile
	buffer *bufio.Writer
	rows   *gob.Encoder
}

// A lineError is the refusal of a line. The zero value is none.
type lineError struct {
	line int
	err  error
}

// keepFirst keeps the earlier of two refusals.
func (v *lineError) keepFirst(other lineError) {
	if other.err != nil && (v.err == nil || other.line < v.line) {
		*v = other
	}
}

// dryRun runs the rows of the groups that need it, and commits nothing. So the board's
// own rules say whether a total would overflow or an id is taken.
func (im *importer) dryRun(ctx context.Context, all *playerGroups, rows int) error {
	partitions := make([]partition, min(1+rows/partitionRows, maxPartitions))
	for i := range partitions {
		file, err := rank.NewTempFile()
		if err != nil {
			return err
		}
		defer file.Close()
		buffer := bufio.NewWriterSize(file, 16<<10)
		partitions[i] = partition{file, buffer, gob.NewEncoder(buffer)}
	}
	err := im.eachRow(ctx, func(row *sheet.Row) error {
		if i := all.index(row.Player); all[i].needsDryRun {
			return partitions[i%len(partitions)].rows.Encode(row)
		}
		return nil
	})
	var first lineError
	for i := 0; err == nil && i < len(partitions); i++ {
		var lists [][]*sheet.Row
		if lists, err = partitions[i].byPlayer(); err == nil {
			err = im.dryRunLists(ctx, lists, &first)
		}
	}
	return cmp.Or(err, first.err)
}

// byPlayer returns a list of rows for each player.
func (p partition) byPlayer() ([][]*sheet.Row, error) {
	if err := p.buffer.Flush(); err != nil {
		return nil, err
	}
	contents, err := p.Contents()
	players := map[string][]*sheet.Row{}
	for rows := gob.NewDecoder(contents); err == nil; {
		row := new(sheet.Row)
		if err = rows.Decode(row); errors.Is(err, io.EOF) {
			return slices.Collect(maps.Values(players)), nil
		}
		if len(players[row.Player]) < maxDryRunRows {
			players[row.Player] = append(players[row.Player], row)
		}
	}
	return nil, err
}

// dryRunEach tries some lists of rows, and returns the refusal of the earliest line.
func (im *importer) dryRunEach(ctx context.Context, lists [][]*sheet.Row) error {
	var first lineError
	err := im.dryRunLists(ctx, lists, &first)
	return cmp.Or(err, first.err)
}

// dryRunLists tries each list by itself. The rows of a list are one player's.
func (im *importer) dryRunLists(ctx context.Context, lists [][]*sheet.Row, first *lineError) error {
	return im.with(ctx, func(b *rank.Board) error {
		ops, refusals := make([][]*rank.Op, b.Shards), make([]lineError, len(lists))
		for i, rows := range lists {
			op, err := im.dryRunOp(b, rows, &refusals[i])
			if err != nil {
				return err
			}
			shard := b.ShardOf(rows[0].Player)
			ops[shard] = append(ops[shard], op)
		}
		if err := rank.EachShard(b, func(shard int) error { return im.host.Shard(b, shard).Write(ctx, ops[shard]...) }); err != nil {
			return err
		}
		for _, v := range refusals {
			first.keepFirst(v)
		}
		return nil
	})
}

// dryRunOp returns an op that tries one player's rows, and puts nothing.
func (im *importer) dryRunOp(b *rank.Board, rows []*sheet.Row, outcome *lineError) (_ *rank.Op, err error) {
	op, prepared, now := new(rank.Op), make([]preparedRow, len(rows)), im.host.Now()
	for i, row := range rows {
		if prepared[i], err = im.prepare(b, row, now); err != nil {
			return nil, err
		}
		op.Cells += im.cells(row)
	}
	op.Run = func(tx *rank.Tx) error {
		*outcome = lineError{}
		// Rows after a refused one run too, so that one read loads the cells of all.
		for _, p := range prepared {
			if err := p.Run(p.open(im.host, tx, b)); err != nil && outcome.err == nil {
				*outcome = lineError{p.line, atLine(p.line, err)}
			}
		}
		return errDryRun
	}
	return op, nil
}
