package main

import (
	"fmt"

	"github.com/rankcast/rankcast/rank/feature/queue"
	"github.com/rankcast/rankcast/rank/feature/queue/source"
)

// openQueues opens the URLs of --consume. An error gives a URL's number, as its text may have a password.
func openQueues(urls []string) (queues []queue.Queue, _ error) {
	for i, url := range urls {
		q, err := source.Open(url)
		if err != nil {
			closeQueues(queues)
			return nil, fmt.Errorf("--consume, URL %d: %w", i+1, err)
		}
		queues = append(queues, q)
	}
	return queues, nil
}

func closeQueues(queues []queue.Queue) {
	for _, q := range queues {
		q.Source.Close()
	}
}
