package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/mattn/go-isatty"
	"github.com/schollz/progressbar/v3"

	"github.com/rankcast/rankcast/rank/feature/transfer"
	"github.com/rankcast/rankcast/web/access"
	"github.com/rankcast/rankcast/web/client"
)

// A remote is a board on a running server.
type remote struct {
	Board string `arg:"" help:"The board's name."`
	URL   string `placeholder:"URL" help:"The server to call (the one at --addr)."`

	server *client.Client
}

// connect finds a key and returns the board's imports. That call also checks the key and the board's name.
func (r *remote) connect(ctx context.Context, cfg *config) ([]transfer.Status, error) {
	var key string
	var err error
	// A person is waiting, so an outage is reported at once.
	r.server, err = client.New(client.Config{URL: cmp.Or(r.URL, localURL(cfg.Addr)), KeyFunc: func() string { return key }, Patience: -1})
	if err != nil {
		return nil, fmt.Errorf("--url: %w", err)
	}
	if key, err = cfg.findKey(ctx); err != nil {
		return nil, err
	}

	var list struct {
		Imports []transfer.Status `json:"imports"`
	}
	err = r.server.Call(ctx, http.MethodGet, r.path("imports", nil), nil, &list)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = fmt.Errorf("no server answered: %w; start one, or give its --addr or --url", failed.Err)
	}
	return list.Imports, err
}

// findKey returns the strongest key in the environment or kept with the data.
func (cfg *config) findKey(ctx context.Context) (string, error) {
	secrets, err := cfg.readSecrets(ctx)
	if keys := slices.Concat(secrets[access.AdminKey], secrets[access.WriteKey]); len(keys) > 0 {
		return keys[0], nil
	}
	return "", errors.Join(fmt.Errorf("found no key; set %s", access.AdminKey.Variable()), err)
}

// path returns the path and query of a call on the board. It leaves out empty parameters.
func (r *remote) path(call string, parameters url.Values) string {
	return withQuery(r.boardPath()+"/"+call, parameters)
}

func (r *remote) boardPath() string { return "/v1/boards/" + url.PathEscape(r.Board) }

func withQuery(path string, parameters url.Values) string {
	for name, values := range parameters {
		parameters[name] = slices.DeleteFunc(values, func(value string) bool { return value == "" })
	}
	return strings.TrimSuffix(path+"?"+parameters.Encode(), "?")
}

type importsCommand struct {
	Remote remote `embed:""`
	Strike string `env:"-" placeholder:"ID" help:"Take back the scores of this import, on a board that keeps them all."`
}

func (c *importsCommand) Run(ctx context.Context, cfg *config) error {
	imports, err := c.Remote.connect(ctx, cfg)
	if err == nil && c.Strike != "" {
		return c.strike(ctx)
	}
	for _, status := range imports {
		fmt.Println(describeImport(status))
	}
	if err == nil && len(imports) == 0 {
		fmt.Fprintln(os.Stderr, "The board has had no import.")
	}
	return err
}

func (c *importsCommand) strike(ctx context.Context) error {
	var struck transfer.StruckImport
	err := c.Remote.server.Call(ctx, http.MethodDelete, c.Remote.path("imports/"+url.PathEscape(c.Strike), nil), nil, &struck)
	if err == nil {
		fmt.Printf("%s: struck import %q, which had counted %s\n", c.Remote.Board, struck.ID, english.Plural(struck.Struck, "row", ""))
	}
	return err
}

func describeImport(s transfer.Status) string {
	began := fmt.Sprintf("Import %q of %s", s.ID, s.StartedAt.Format(time.RFC3339))
	if s.Filename != "" {
		began += fmt.Sprintf(", from %q,", s.Filename)
	}
	if s.Finished {
		return fmt.Sprintf("%s is finished: %d rows, %d of them refused.", began, s.Rows, s.Refused)
	}
	return fmt.Sprintf("%s is unfinished: %d of %d rows. Unless it is still running, import the same file again to complete it.", began, s.Done, s.Rows)
}

func warnOfUnfinishedImports(imports []transfer.Status, except string) {
	for _, status := range imports {
		if !status.Finished && status.ID != except {
			fmt.Fprintln(os.Stderr, describeImport(status))
		}
	}
}

// newBar shows progress towards a total, or -1 for an unknown one, if there is a terminal to show it on.
func newBar(doing string, total int64, inBytes bool) *progressbar.ProgressBar {
	return progressbar.NewOptions64(max(total, -1),
		progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetVisibility(total != 0 && isatty.IsTerminal(os.Stderr.Fd())),
		progressbar.OptionSetDescription(doing), progressbar.OptionShowBytes(inBytes), progressbar.OptionShowCount(),
		progressbar.OptionSetWidth(20), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionSetSpinnerChangeInterval(0),
	)
}
