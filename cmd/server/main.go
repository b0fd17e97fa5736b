// Command server is Rankcast: a real-time leaderboard server. The built binary is called rankcast.
package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/rankcast/rankcast/web/access"
)

const description = `Rankcast is a real-time leaderboard server. With no command, it serves.

Each flag is also an environment variable. Secrets come from RANKCAST_ADMIN_KEY, RANKCAST_WRITE_KEY and RANKCAST_TOKEN_SECRET, each as "new" or "new,old"; one that is not set is generated once and kept with the data.`

type cli struct {
	Config  config           `embed:""`
	Version kong.VersionFlag `env:"-" help:"Print the version."`

	Serve   serveCommand   `cmd:"" default:"withargs" help:"Serve the API and the pages."`
	Import  importCommand  `cmd:"" help:"Add scores to a board from a CSV or Excel file, or a Redis sorted set."`
	Imports importsCommand `cmd:"" help:"List a board's imports, and say which are unfinished."`
	Export  exportCommand  `cmd:"" help:"Save a board's standings, or all its scores, as CSV or Excel."`
	Keys    keysCommand    `cmd:"" help:"Print the secrets, or replace the generated ones."`
	Copy    copyCommand    `cmd:"" help:"Copy all data to an empty folder or database: to move up, back up or restore. A backup with --to-data may be made while the server runs."`
	Check   checkCommand   `cmd:"" help:"Read all data in the folder or the database, and name any damage. The server may be running."`
}

// A config holds what every command needs: the server's address, where its data is, the secrets and the log.
type config struct {
	Addr        string   `default:"127.0.0.1:8080" placeholder:"HOST:PORT" help:"Where to listen (${default})."`
	Data        string   `default:"rankcast-data" placeholder:"FOLDER" help:"Folder of the embedded store (${default})."`
	Redis       string   `placeholder:"URL" help:"Keep the data in Redis: redis://, rediss://, redis+sentinel:// or redis+cluster://."`
	RedisPrefix string   `default:"rankcast" placeholder:"NAME" help:"What the keys and channels in Redis start with, so that installations can share one (${default})."`
	Database    string   `placeholder:"URL" help:"With --redis, keep every score in SQL too: a postgres:// or mysql:// URL, or the path of a SQLite file."`
	Volatile    bool     `help:"Accept a Redis that could lose acknowledged scores."`
	CacheMemory byteSize `default:"256MiB" placeholder:"SIZE" help:"With --redis, the memory for this node's copies of busy boards (${default}). 0 keeps none."`
	LogFormat   string   `default:"text" enum:"text,json" placeholder:"FORMAT" help:"The format of the log: text or json (${default})."`

	secrets access.Secrets
	log     *slog.Logger
}

// help adds the flags of serve to the top-level help, because they work without a command.
func help(options kong.HelpOptions, ctx *kong.Context) error {
	if ctx.Selected() == nil {
		ctx.Model.Flags = append(ctx.Model.Flags, ctx.Model.DefaultCmd.Flags...)
	}
	return kong.DefaultHelpPrinter(options, ctx)
}

func main() {
	var c cli
	if err := c.run(); err != nil {
		c.Config.reportFailure(err)
		os.Exit(1)
	}
}

func (c *cli) run() error {
	// Compose and shells often pass a variable that has no value as an empty one.
	for _, pair := range os.Environ() {
		if name, value, _ := strings.Cut(pair, "="); value == "" && strings.HasPrefix(name, "RANKCAST_") {
			_ = os.Unsetenv(name) // the name came from the environment, so it is valid
		}
	}
	parser := kong.Must(c, kong.Name("rankcast"), kong.Description(description), kong.DefaultEnvars("RANKCAST"), kong.Help(help),
		kong.Vars{"version": version()})
	command, err := parser.Parse(os.Args[1:])
	if err != nil {
		c.Config.LogFormat = logFormatOf(err)
	}
	if c.Config.startLog(); err != nil && c.Config.LogFormat == jsonLog {
		return err
	}
	parser.FatalIfErrorf(err)
	if c.Config.secrets, err = access.FromEnvironment(os.Getenv); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // so that a second signal ends the process at once
	command.BindTo(ctx, (*context.Context)(nil))
	return command.Run(&c.Config)
}
