package main

import (
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer"
)

// sendSpooled saves a stream first, because making the board and importing each read it.
func (c *importCommand) sendSpooled(ctx context.Context, stream io.Reader) (*transfer.Report, error) {
	spool, err := rank.NewTempFile()
	if err != nil {
		return nil, err
	}
	defer spool.Close()
	if _, err = io.Copy(spool, io.LimitReader(stream, transfer.MaxBytes+1)); err != nil {
		return nil, err
	}
	file, err := spool.Contents()
	if err != nil {
		return nil, err
	}
	return c.sendSection(ctx, file)
}

// sendSection imports a file, and first makes the board if it is missing. A preview then only says what it would make.
func (c *importCommand) sendSection(ctx context.Context, file *io.SectionReader) (*transfer.Report, error) {
	if c.missing {
		if err := c.createBoard(ctx, io.NewSectionReader(file, 0, file.Size())); err != nil || c.Preview {
			return nil, err
		}
	}
	return c.send(ctx, file, file.Size())
}

func (c *importCommand) createBoard(ctx context.Context, file io.Reader) error {
	reply, err := c.Remote.server.Stream(ctx, http.MethodPost, withQuery("/v1/inspect", c.readingParameters()), file)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	var found transfer.Inspection
	if err = json.UnmarshalRead(reply.Body, &found); err != nil {
		return err
	}
	settings, err := json.Marshal(found.Settings)
	if err != nil {
		return err
	}
	if c.Preview {
		fmt.Printf("%s: would make the board with %s, and import %d rows\n", c.Remote.Board, settings, found.Rows)
		printSkipped(found.Skipped)
		if found.Warning != "" {
			fmt.Println(found.Warning)
		}
		return nil
	}
	if err = c.Remote.server.Call(ctx, http.MethodPut, c.Remote.boardPath(), found.Settings, nil); err != nil {
		return err
	}
	fmt.Printf("%s: made the board with %s\n", c.Remote.Board, settings)
	return nil
}
