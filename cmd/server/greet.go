package main

import (
	"fmt"
	"net/url"
	"os"
	"strings"
)

// These take the public URL, and the command that prints the keys.
const (
	firstSteps = `  Boards:    %[1]s/
  Console:   %[1]s/console
  Get keys:  export $(%[2]s)
  Make one:  curl -X PUT %[1]s/v1/boards/first -H "Authorization: Bearer $RANKCAST_ADMIN_KEY" -d '{"public":true}'
`
	demoSteps = `  Watch:     %[1]s/b/arcade
  Quiz:      %[1]s/b/quiz/play
  Console:   %[1]s/console
  Read:      curl '%[1]s/v1/boards/arcade/entries?limit=3'
  Get keys:  export $(%[2]s)
  Post:      curl %[1]s/v1/boards/arcade/scores -H "Authorization: Bearer $RANKCAST_WRITE_KEY" -d '{"player":"you","score":50000}'
`
)

// greet prints what to do next. It shows no secret, as output often ends up in a log.
func (c *serveCommand) greet(s *site, own string) {
	steps := firstSteps
	if c.Demo {
		steps = demoSteps
	}
	fmt.Printf("Rankcast is serving at %s\n\n%s\n", own, fmt.Sprintf(steps, c.PublicURL, s.commandLine("keys")))
}

// commandLine spells a command as this user would type it for this site.
func (s *site) commandLine(command string) string {
	program := shellWord(os.Args[0])
	if strings.Contains(program, "go-build") {
		program = "go run ./cmd/server"
	}
	line := program + " " + command
	switch link, err := url.Parse(s.Redis); {
	case s.Redis == "" && s.Data != "rankcast-data":
		line += " --data " + shellWord(s.Data)
	case s.Redis == "":
	case err == nil && link.User == nil && !strings.Contains(link.RawQuery, "password"):
		line += " --redis " + shellWord(s.Redis)
	default:
		line += ` --redis "$RANKCAST_REDIS"`
	}
	return line + s.databaseFlag()
}

// databaseFlag spells the site's database, if it has one, without its password.
func (s *site) databaseFlag() string {
	if s.Database == "" {
		return ""
	}
	if link, err := url.Parse(s.Database); err == nil && !strings.Contains(link.RawQuery, "password") {
		if _, secret := link.User.Password(); !secret {
			return " --database " + shellWord(s.Database)
		}
	}
	return ` --database "$RANKCAST_DATABASE"`
}

func shellWord(text string) string {
	if !strings.ContainsAny(text, " \t\n'\"\\$&;|<>()*?[]#~`!{}") {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
