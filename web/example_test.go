package web_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web"
)

// This example mounts the API, the sockets and the pages under /scores in a program's own server.
func Example() {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	engine := rank.New(memstore.New(), rank.Options{}) // package storage opens the durable stores
	handler, err := web.New(ctx, engine, web.Options{})
	exitOnError(err)
	go handler.Run(ctx) // runs the engine too

	mux := http.NewServeMux()
	mux.Handle("/scores/", http.StripPrefix("/scores", handler))
	server := httptest.NewServer(mux)
	defer server.Close()

	// Calls of the engine need no key.
	_, _, err = engine.PutBoard(ctx, "arcade", func(s *rank.Settings) error {
		s.Public = true
		return nil
	})
	exitOnError(err)
	_, err = engine.Submit(ctx, "arcade", rank.Score{Player: "ann", Score: "30"})
	exitOnError(err)

	response, err := http.Get(server.URL + "/scores/v1/boards/arcade/entries")
	exitOnError(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	exitOnError(err)
	fmt.Println(string(body))
	// Output:
	// {"total":1,"entries":[{"rank":1,"player":"ann","score":30}]}
}

func exitOnError(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
