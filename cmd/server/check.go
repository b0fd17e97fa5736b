package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/rankcast/rankcast/rank/store/sqlstore"
)

type checkCommand struct{}

func (*checkCommand) Run(ctx context.Context, cfg *config) error {
	place, ok := cfg.journalLocation()
	if !ok {
		return errors.New("this command checks a data folder or a database: give --data or --database. Redis has redis-check-aof for its own files")
	}
	report, err := sqlstore.Check(ctx, place)
	if err != nil {
		return err
	}
	fmt.Printf("No damage found. Shards: %d. Data: %s.\n", report.Shards, humanize.Bytes(uint64(report.Bytes)))
	if report.Unchecked {
		fmt.Println("Only the structure was checked: Rankcast 0.1.0 wrote this data without checksums. It gains them when a server opens it.")
	}
	return nil
}
