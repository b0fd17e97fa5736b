// Package source connects package queue to Redis streams and Kafka topics.
package source

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/queue"
)

const (
	// maxName is the most bytes in a queue's name, which is part of some tables' names. A Kafka topic may have 249.
	maxName = 256

	// maxFetch is about how many bytes are fetched from a server at once.
	maxFetch = 8 << 20
)

var errURL = errors.New("a queue's URL must look like redis://HOST:PORT?stream=NAME or kafka://HOST:PORT?topic=NAME, with any password and any other @ percent-encoded")

// Open returns the queue at a URL, without connecting to it. The caller closes its Source.
//
// The queue's name has no address or password in it, so those may change. No error has a password either.
func Open(rawURL string) (q queue.Queue, err error) {
	u, err := url.Parse(rawURL)
	if err != nil || u.Host == "" || u.Fragment != "" || strings.Contains(u.Path+u.RawQuery, "@") {
		return q, errURL // err would quote the URL
	}
	if query, err := url.ParseQuery(u.RawQuery); err != nil || len(query["stream"])+len(query["topic"]) != 1 {
		return q, errURL
	}
	if q, err = takeOptions(u); err != nil {
		return q, err
	}

	kind, parameter, open := "redis", "stream", openStream
	if strings.HasPrefix(u.Scheme, "kafka") {
		kind, parameter, open = "kafka", "topic", openTopic
	}
	log := take(u, parameter)
	if log == "" || !strings.HasPrefix(u.Scheme, kind) {
		return q, errURL
	}
	q.Name = cmp.Or(q.Name, kind+":"+log)
	if len(q.Name) > maxName {
		return q, fmt.Errorf("a queue's name may have %d bytes at most; give a shorter one with name=…", maxName)
	}
	if err = rank.CheckText("a queue's name", q.Name, maxName); err != nil {
		return q, err
	}
	q.Source, err = open(u, log)
	return q, err
}

// takeOptions removes the parameters that every kind of queue has from a URL, and returns them.
func takeOptions(u *url.URL) (q queue.Queue, err error) {
	from, since := take(u, "from"), take(u, "since")
	if q.Name, q.Replay = take(u, "name"), from == "start"; from != "" && !q.Replay {
		return q, errors.New("a queue's from can only be start; leave it out to resume")
	}
	if since != "" {
		// The plus of a time zone is a space once the query is decoded.
		if q.Since, err = time.Parse(time.RFC3339, strings.ReplaceAll(since, " ", "+")); err != nil {
			return q, errors.New("a queue's since must be a time with its zone, such as 2026-03-08T10:00:00Z")
		}
	}
	return q, nil
}

// take removes a parameter from a URL, and returns its value.
func take(u *url.URL, name string) string {
	query := u.Query()
	value := query.Get(name)
	query.Del(name)
	u.RawQuery = query.Encode()
	return value
}

func changed(format string, args ...any) error {
	return fmt.Errorf("%w: %s", queue.ErrChanged, fmt.Sprintf(format, args...))
}
