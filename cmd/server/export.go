package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

type exportCommand struct {
	Remote remote `embed:""`
	File   string `arg:"" optional:"" default:"-" help:"Where to save it (standard output)."`

	Window  string `placeholder:"NAME" help:"The window (the board's first)."`
	Period  string `placeholder:"LABEL" help:"The period, such as 2026-03-08 or previous (the current one)."`
	Segment string `placeholder:"NAME" help:"The segment (the whole board)."`
	What    string `env:"-" placeholder:"standings|scores" help:"One table (standings), or every score as a backup."`
	Format  string `env:"-" placeholder:"csv|xlsx" help:"The kind of file (xlsx if its name ends so, or else csv)."`
}

func (c *exportCommand) Run(ctx context.Context, cfg *config) error {
	imports, err := c.Remote.connect(ctx, cfg)
	if err != nil {
		return err
	}
	warnOfUnfinishedImports(imports, "")

	if c.Format == "" && strings.EqualFold(filepath.Ext(c.File), ".xlsx") {
		c.Format = "xlsx"
	}
	waiting := newBar("Reading the board", -1, true)
	path := c.Remote.path("export", url.Values{"window": {c.Window}, "period": {c.Period}, "segment": {c.Segment}, "format": {c.Format}, "what": {c.What}})
	reply, err := c.Remote.server.Stream(ctx, http.MethodGet, path, nil)
	if _ = waiting.Clear(); err != nil {
		return err
	}
	defer reply.Body.Close()

	if c.File == "-" { // no bar, as the rows may be going to the same terminal
		_, err = io.Copy(os.Stdout, reply.Body)
	} else {
		bar := newBar("Saving", reply.ContentLength, true)
		err = saveAtomically(c.File, io.TeeReader(reply.Body, bar))
		_ = bar.Clear()
	}
	if err != nil {
		return fmt.Errorf("the export was not saved whole: %w", err)
	}
	return nil
}

// saveAtomically writes a file. An existing file is replaced only once all of the new one has arrived.
func saveAtomically(name string, contents io.Reader) error {
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a file; name one, or none for standard output", name)
	}
	file, err := os.CreateTemp(filepath.Dir(name), filepath.Base(name)+".*.partial")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = io.Copy(file, contents)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), name)
}
