package transfer

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"io"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
)

const (
	// Rows are grouped in memory up to these limits.
	maxMemoryRows  = 200_000
	maxMemoryBytes = 16 << 20

	// Past them, they are first split by player into files of about partitionRows.
	partitionRows = 20_000
	maxPartitions = 256
)

// A playerList is some of one player's rows.
type playerList struct {
	player string
	rows   []*sheet.Row

	isShown bool // among a preview's top rows
}

// A playerRows has a list of rows for each player, in the order of the file.
type playerRows struct {
	lists []playerList
	index map[string]int
	limit int  // of a list
	cut   bool // some player had more rows
}

func (p *playerRows) add(row *sheet.Row) {
	i, found := p.index[row.Player]
	if !found {
		i, p.lists = len(p.lists), append(p.lists, playerList{player: row.Player})
		p.index[row.Player] = i
	}
	if len(p.lists[i].rows) == p.limit {
		p.cut = true
		return
	}
	p.lists[i].rows = append(p.lists[i].rows, row)
}

// byPlayer groups by player the wanted rows, of which there are about so many. It calls visit
// with some of the players at a time, and keeps up to limit rows of each.
func (im *importer) byPlayer(ctx context.Context, wanted func(*sheet.Row) bool, rows, limit int, visit func(*playerRows) error) error {
	if rows <= partitionRows || rows <= maxMemoryRows && im.sheet.Size() <= maxMemoryBytes {
		group := &playerRows{index: make(map[string]int, rows), limit: limit}
		err := im.eachRow(ctx, func(row *sheet.Row) error {
			if wanted(row) {
				group.add(row)
			}
			return nil
		})
		if err != nil {
			return err
		}
		return visit(group)
	}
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
		if wanted(row) {
			return partitions[groupOf(row.Player)%len(partitions)].rows.Encode(row)
		}
		return nil
	})
	for i := 0; err == nil && i < len(partitions); i++ {
		group := &playerRows{index: map[string]int{}, limit: limit}
		if err = partitions[i].readInto(group); err == nil {
			err = visit(group)
		}
	}
	return err
}

// A partition is a file of rows.
type partition struct {
	rank.TempFile
	buffer *bufio.Writer
	rows   *gob.Encoder
}

func (p partition) readInto(group *playerRows) error {
	if err := p.buffer.Flush(); err != nil {
		return err
	}
	contents, err := p.Contents()
	for rows := gob.NewDecoder(contents); err == nil; {
		row := new(sheet.Row)
		if err = rows.Decode(row); err == nil {
			group.add(row)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
