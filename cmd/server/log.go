package main

import (
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/alecthomas/kong"

	"github.com/rankcast/rankcast/rank/store/redisstore"
)

// jsonLog is the --log-format under which every line of a server's output is a JSON object.
const jsonLog = "json"

// startLog makes the log, and sends to it what libraries would write to standard error.
func (cfg *config) startLog() {
	if cfg.LogFormat == jsonLog {
		cfg.log = slog.New(slog.NewJSONHandler(os.Stderr, nil))
	} else {
		cfg.log = slog.New(slog.NewTextHandler(os.Stderr, nil))
	}
	slog.SetDefault(cfg.log) // which also takes over package log
	redisstore.SetClientLogger(cfg.log)
}

// reportFailure prints the error that ends the process.
func (cfg *config) reportFailure(err error) {
	if cfg.LogFormat == jsonLog {
		cfg.log.Error("stopped by an error", "error", err)
	} else {
		fmt.Fprintln(os.Stderr, "rankcast:", err)
	}
}

// logFormatOf returns the --log-format of a command line that could not be parsed, if that came before the fault.
func logFormatOf(err error) string {
	if failure, ok := errors.AsType[*kong.ParseError](err); ok && failure.Context != nil {
		for _, flag := range failure.Context.Flags() {
			if flag.Name == "log-format" && failure.Context.FlagValue(flag) == jsonLog {
				return jsonLog
			}
		}
	}
	return os.Getenv("RANKCAST_LOG_FORMAT")
}
