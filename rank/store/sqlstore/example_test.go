package sqlstore_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"os"
	"sync"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/sqlstore"
)

func ExampleOpenFolder() {
	dir, err := os.MkdirTemp("", "rankcast")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup

	folder, err := sqlstore.OpenFolder(ctx, dir, slog.Default())
	if err != nil {
		log.Panic(err)
	}
	running.Go(func() { folder.Run(ctx) })
	defer func() { cancel(); running.Wait(); folder.Close() }()

	// A program would give the folder to rank.New here.
	_, head, err := folder.Read(ctx, store.Shard("new"), nil)
	fmt.Println(head.Position.Version, err)
	// Output: 0 <nil>
}
