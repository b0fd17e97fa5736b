package main

import (
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/rankcast/rankcast/rank/store/redisstore"
)

// The arguments of these formats are the public URL, and the command that prints the keys.
const (
	firstSteps = `  Boards:    %[1]s/
  Console:   %[1]s/console
  Get keys:  export $(%[2]s)
  Make one:  curl -X PUT %[1]s/v1/boards/first -H "Authorization: Bearer $RANKCAST_ADMIN_KEY" -d '{"public":true}'
`
	demoSteps = `  Watch:     %[1]s/b/arcade
  League:    %[1]s/b/league?me=bot-00
  Quiz:      %[1]s/b/quiz/play
  Console:   %[1]s/console
  Read:      curl '%[1]s/v1/boards/arcade/entries?limit=3'
  Get keys:  export $(%[2]s)
  Post:      curl %[1]s/v1/boards/arcade/scores -H "Authorization: Bearer $RANKCAST_WRITE_KEY" -d '{"player":"you","score":50000}'
`
)

// printNextSteps prints what the user can do next. It shows no secret, because output often ends up in a log.
func (c *serveCommand) printNextSteps(cfg *config, ownURL string) {
	if cfg.LogFormat == jsonLog {
		return
	}
	steps := firstSteps
	if c.Demo {
		steps = demoSteps
	}
	fmt.Printf("Rankcast is serving at %s\n\n%s\n", ownURL, fmt.Sprintf(steps, c.PublicURL, cfg.commandLine("keys")))
}

// commandLine returns the shell command that runs a subcommand on the same data. It includes no password.
func (cfg *config) commandLine(command string) string {
	program := shellQuote(os.Args[0])
	if strings.Contains(program, "go-build") {
		program = "go run ./cmd/server"
	}
	line := program + " " + command
	switch link, err := url.Parse(cfg.Redis); {
	case cfg.Redis == "" && cfg.Data != "rankcast-data":
		line += " --data " + shellQuote(cfg.Data)
	case cfg.Redis == "":
	case err == nil && link.User == nil && !strings.Contains(link.RawQuery, "password"):
		line += " --redis " + shellQuote(cfg.Redis)
	default:
		line += ` --redis "$RANKCAST_REDIS"`
	}
	if cfg.Redis != "" && cfg.RedisPrefix != redisstore.DefaultPrefix {
		line += " --redis-prefix " + cfg.RedisPrefix
	}
	return line + cfg.databaseFlag()
}

// databaseFlag returns the --database flag, if there is one. A URL with a password is replaced by its variable.
func (cfg *config) databaseFlag() string {
	if cfg.Database == "" {
		return ""
	}
	if link, err := url.Parse(cfg.Database); err == nil && !strings.Contains(link.RawQuery, "password") {
		if _, secret := link.User.Password(); !secret {
			return " --database " + shellQuote(cfg.Database)
		}
	}
	return ` --database "$RANKCAST_DATABASE"`
}

func shellQuote(text string) string {
	if !strings.ContainsAny(text, " \t\n'\"\\$&;|<>()*?[]#~`!{}") {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
