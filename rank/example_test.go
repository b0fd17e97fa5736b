package rank_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"sync"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/storage"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

// This example opens a store, makes a board, posts scores and reads the top rows.
func Example() {
	folder, err := os.MkdirTemp("", "scores")
	exitOnError(err)
	defer os.RemoveAll(folder)

	ctx, cancel := context.WithCancel(context.Background())
	store, err := storage.Open(ctx, storage.Options{Folder: folder}) // or Redis: "redis://localhost:6379"
	exitOnError(err)
	defer store.Close()

	engine := rank.New(store, rank.Options{})
	var running sync.WaitGroup
	running.Go(func() { engine.Run(ctx) })
	defer running.Wait() // the engine stops before the store closes
	defer cancel()

	_, _, err = engine.PutBoard(ctx, "laps", func(s *rank.Settings) error {
		s.Order, s.Operator, s.Decimals = "asc", "best", 3
		return nil
	})
	exitOnError(err)

	for _, score := range []rank.Score{{Player: "ann", Score: "61.254"}, {Player: "bob", Score: "60.105"}, {Player: "ann", Score: "59.612"}} {
		result, err := engine.Submit(ctx, "laps", score)
		exitOnError(err)
		fmt.Println(score.Player, "has", result.Score)
	}

	page, err := engine.Page(ctx, "laps", rank.View{Limit: 10})
	exitOnError(err)
	for _, entry := range page.Entries {
		fmt.Println(entry.Rank, entry.Player, entry.Score)
	}
	// Output:
	// ann has 61.254
	// bob has 60.105
	// ann has 59.612
	// 1 ann 59.612
	// 2 bob 60.105
}

// A score that has an ID counts once, so it is safe to send again after an error.
func ExampleEngine_Submit() {
	ctx := context.Background()
	engine := rank.New(memstore.New(), rank.Options{})
	score := rank.Score{Player: "ann", Score: "30", ID: "match-17"}

	_, err := engine.Submit(ctx, "arcade", score)
	fmt.Println("no board:", rank.HasCode(err, rank.CodeNoBoard))

	_, _, err = engine.PutBoard(ctx, "arcade", func(*rank.Settings) error { return nil })
	exitOnError(err)
	for range 2 {
		result, err := engine.Submit(ctx, "arcade", score)
		exitOnError(err)
		fmt.Println("score:", result.Score, "duplicate:", result.Duplicate)
	}
	// Output:
	// no board: true
	// score: 30 duplicate: false
	// score: 30 duplicate: true
}

func ExampleEngine_Subscribe() {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	engine := rank.New(memstore.New(), rank.Options{})
	go engine.Run(ctx)
	_, _, err := engine.PutBoard(ctx, "arcade", func(*rank.Settings) error { return nil })
	exitOnError(err)

	for page, err := range engine.Subscribe(ctx, "arcade", rank.View{Limit: 1}) {
		exitOnError(err)
		if len(page.Entries) > 0 {
			fmt.Println(page.Entries[0].Player, "leads with", page.Entries[0].Score)
			break
		}
		fmt.Println("nobody has scored")

		// The score could come from any goroutine, or from any node that shares the store.
		_, err = engine.Submit(ctx, "arcade", rank.Score{Player: "ann", Score: "30"})
		exitOnError(err)
	}
	// Output:
	// nobody has scored
	// ann leads with 30
}

func exitOnError(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
