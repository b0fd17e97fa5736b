package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/schollz/progressbar/v3"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer"
	"github.com/rankcast/rankcast/web/client"
)

type importCommand struct {
	Remote remote `embed:""`
	Source string `arg:"" help:"A CSV or .xlsx file, - for standard input, or the redis:// or rediss:// URL of the Redis that has --set."`

	Set      string   `placeholder:"KEY" help:"The sorted set to read."`
	Mode     string   `env:"-" placeholder:"append|replace" help:"Add to the standings (append), or replace them all at one instant."`
	ID       string   `env:"-" placeholder:"NAME" help:"A name for this import, which counts once (the hash of the file, or the key of the set)."`
	Decimal  string   `placeholder:"point|comma" help:"The decimal mark, where the file leaves that in doubt."`
	Dates    string   `placeholder:"dmy|mdy" help:"Whether the day or the month comes first, where the file leaves that in doubt."`
	Encoding string   `placeholder:"NAME" help:"What the file is if not UTF-8, such as windows-1252 or utf-16."`
	Ignore   []string `placeholder:"COLUMN" sep:"none" help:"A column to leave out. May be repeated."`
	Map      []string `env:"-" placeholder:"FIELD:COLUMN" sep:"none" help:"Which column is which field, as in score:Points or name:#2. May be repeated."`
	Sheet    string   `env:"-" placeholder:"NAME" help:"The sheet of a workbook (the first)."`
	Replaces string   `env:"-" placeholder:"ID" help:"An earlier import to strike as this one goes in."`
	Preview  bool     `env:"-" help:"Change nothing, and show what the import would do."`
	Create   bool     `env:"-" help:"Make the board if it is missing, with the settings that the file needs."`

	missing bool // the board is to be made
}

// Validate is called by the parser.
func (c *importCommand) Validate() error {
	if strings.Contains(c.Source, "://") != (c.Set != "") {
		return errors.New("give a file, or else a Redis URL and the key of its sorted set: redis://HOST:PORT --set KEY")
	}
	return nil
}

// parameterInMessage matches the query parameters that the server's errors suggest, so that they can be shown as flags.
var parameterInMessage = regexp.MustCompile(` (mode|id|decimal|dates|encoding|ignore|map|sheet|replaces)=`)

func (c *importCommand) Run(ctx context.Context, cfg *config) error {
	imports, err := c.Remote.connect(ctx, cfg)
	if c.missing = c.Create && client.HasCode(err, rank.CodeNoBoard); err != nil && !c.missing {
		return err
	}
	var report *transfer.Report
	if c.Set != "" {
		report, err = c.sendSet(ctx)
	} else {
		report, err = c.sendFile(ctx)
	}
	if err != nil {
		return errors.New(parameterInMessage.ReplaceAllString(err.Error(), " --$1="))
	}
	if report == nil { // a preview for a board that is still missing
		return nil
	}
	if report.Refused > 0 {
		return errors.New(report.Message)
	}
	if c.printReport(report); c.Mode != "replace" {
		warnOfUnfinishedImports(imports, report.ID)
	}
	return nil
}

func (c *importCommand) sendFile(ctx context.Context) (_ *transfer.Report, err error) {
	file := os.Stdin
	if c.Source != "-" {
		if file, err = os.Open(c.Source); err != nil {
			return nil, err
		}
		defer file.Close()
	}
	switch info, err := file.Stat(); {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("%s is a folder; name a file", c.Source)
	case info.Size() > transfer.MaxBytes:
		return nil, transfer.ErrTooLarge
	case info.Mode().IsRegular() && c.Source != "-":
		return c.sendSection(ctx, io.NewSectionReader(file, 0, info.Size()))
	case c.missing:
		return c.sendSpooled(ctx, file)
	default:
		return c.send(ctx, file, -1)
	}
}

// readingParameters returns the flags that say how to read the file.
func (c *importCommand) readingParameters() url.Values {
	return url.Values{"decimal": {c.Decimal}, "dates": {c.Dates}, "encoding": {c.Encoding}, "ignore": c.Ignore, "map": c.Map, "sheet": {c.Sheet}}
}

func (c *importCommand) send(ctx context.Context, file io.Reader, size int64) (*transfer.Report, error) {
	parameters := c.readingParameters()
	maps.Copy(parameters, url.Values{"mode": {c.Mode}, "id": {c.ID}, "replaces": {c.Replaces}, "preview": {strconv.FormatBool(c.Preview)}, "progress": {"true"}})
	if name := filepath.Base(c.Source); c.Set == "" && name != "-" && rank.CheckText("filename", name, len(name)) == nil {
		parameters.Set("filename", name)
	}
	path := c.Remote.path("import", parameters)
	bar := newBar("Sending and checking", size, true)
	reply, err := c.Remote.server.Stream(ctx, http.MethodPost, path, io.TeeReader(file, bar))
	if _ = bar.Clear(); err != nil {
		return nil, c.explainInterruption(err)
	}
	defer reply.Body.Close()
	report, err := showProgress(reply.Body)
	return report, c.explainInterruption(err)
}

// showProgress displays an import's progress, and returns its final report.
func showProgress(reply io.Reader) (*transfer.Report, error) {
	var bar *progressbar.ProgressBar
	for lines := jsontext.NewDecoder(reply); ; {
		var line struct {
			transfer.Report
			Error    *client.Error `json:"error"`
			Progress *struct {
				Done int64 `json:"done"`
				Rows int64 `json:"rows"`
			} `json:"progress"`
		}
		switch err := json.UnmarshalDecode(lines, &line); {
		case err != nil:
			return nil, err
		case line.Error != nil:
			return nil, line.Error
		case line.Progress == nil:
			return &line.Report, nil
		case bar == nil:
			bar = newBar("Importing", line.Progress.Rows, false)
			defer bar.Clear() //nolint:errcheck // only a display
		}
		_ = bar.Set64(line.Progress.Done)
	}
}

// explainInterruption adds advice to an error from the network or a proxy. It leaves the server's own errors as they
// are.
func (c *importCommand) explainInterruption(err error) error {
	if _, refused := errors.AsType[*client.Error](err); err == nil || c.Preview || refused && !client.HasCode(err, "", "node_unavailable") { // those come from a proxy
		return err
	}
	if c.Mode == "replace" {
		return fmt.Errorf("the import was cut off (%w); the standings are either replaced whole or untouched, so run the same command again", err)
	}
	return fmt.Errorf("the import was cut off (%w) and may be unfinished; run the same command again to complete it, and nothing will count twice", err)
}
