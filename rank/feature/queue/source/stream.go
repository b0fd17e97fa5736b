package source

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/redis/go-redis/v9"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/queue"
	"github.com/rankcast/rankcast/rank/store/redisstore"
)

const (
	bodyField = "json"

	// blockFor is how long one call waits for an entry. The end of a context does not interrupt that call.
	blockFor = 500 * time.Millisecond

	// firstLimit is how many entries a Read fetches before it knows their size. It is
	// small, so that a Read which timed out on large entries gets further the next time.
	firstLimit = 16
)

var errNoBody = rank.CodeInvalid.New("the entry must have the score in a field called %s", bodyField)

// A stream is a Redis stream, which has one partition. It is only read: there is no consumer group, and nothing is deleted.
type stream struct {
	client redis.UniversalClient
	key    string
}

func openStream(u *url.URL, key string) (queue.Source, error) {
	client, err := redisstore.NewClient(u.String())
	if err != nil {
		return nil, err
	}
	return &stream{client, key}, nil
}

func (s *stream) Close() { _ = s.client.Close() } // nothing was written, so nothing can be lost

// A streamCursor is a queue.Cursor in a stream.
type streamCursor struct {
	id     queue.Position
	passed int64  // how many of the entries ever added have been read or deleted
	hash   uint64 // of the entry with that id, or 0 if it is unknown
	isNew  bool   // the stream has no cursor yet
}

func parseStreamCursor(cursors queue.Cursors) streamCursor {
	c := streamCursor{id: cursors[0].Position, isNew: len(cursors) == 0}
	_, _ = fmt.Sscan(cursors[0].State, &c.passed, &c.hash) // an empty state leaves them 0
	return c
}

func (c streamCursor) cursor() queue.Cursor {
	return queue.Cursor{Position: c.id, State: fmt.Sprint(c.passed, c.hash)}
}

// parseID reads an id that Redis wrote. An empty one is the zero Position.
func parseID(id string) (p queue.Position) {
	millis, sequence, _ := strings.Cut(id, "-")
	p.Major, _ = strconv.ParseUint(millis, 10, 64)
	p.Minor, _ = strconv.ParseUint(sequence, 10, 64)
	return p
}

func formatID(p queue.Position) string { return fmt.Sprintf("%d-%d", p.Major, p.Minor) }

func hashOf(entry redis.XMessage) uint64 {
	body, _ := entry.Values[bodyField].(string)
	return xxhash.Sum64String(body)
}

func (s *stream) Backlog(ctx context.Context, after queue.Cursors) (int64, error) {
	c := parseStreamCursor(after)
	info, _, err := s.snapshot(ctx, c, 0)
	if err != nil {
		return 0, err
	}
	if parseID(info.FirstEntry.ID).After(c.id) {
		return info.Length, nil
	}
	return max(0, min(info.Length, info.EntriesAdded-c.passed)), nil
}

func (s *stream) Read(ctx context.Context, after queue.Cursors, deliver func([]queue.Batch) error) error {
	for c, limit := parseStreamCursor(after), firstLimit; ctx.Err() == nil; {
		info, entries, err := s.snapshot(ctx, c, int64(limit))
		if err != nil {
			return err
		}
		atEnd := len(entries) < limit
		if next, lost := c.advance(info, entries, atEnd); next.id != c.id || c.isNew {
			c, err = next, deliver([]queue.Batch{{Messages: messagesOf(entries), End: next.cursor(), Lost: lost}})
		}
		if len(entries) > 0 {
			limit = limitFor(entries)
		}
		if err == nil && atEnd {
			err = s.await(ctx, c)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// limitFor returns how many entries to fetch at once, if they are as large as these.
func limitFor(entries []redis.XMessage) int {
	bytes := 0
	for _, entry := range entries {
		for field, value := range entry.Values {
			text, _ := value.(string)
			bytes += len(field) + len(text)
		}
	}
	return min(queue.MaxMessages, 1+maxFetch/(1+bytes/len(entries)))
}

// await returns once there is an entry after the cursor, or after blockFor.
func (s *stream) await(ctx context.Context, c streamCursor) error {
	err := s.client.XRead(ctx, &redis.XReadArgs{Streams: []string{s.key, formatID(c.id)}, Count: 1, Block: blockFor}).Err()
	if errors.Is(err, redis.Nil) {
		return nil
	}
	return err
}

// snapshot returns a stream's figures and about limit entries after a cursor, as of one instant. It checks the cursor against them.
func (s *stream) snapshot(ctx context.Context, c streamCursor, limit int64) (*redis.XInfoStream, []redis.XMessage, error) {
	tx := s.client.TxPipeline()
	infoCmd, rangeCmd := tx.XInfoStream(ctx, s.key), tx.XRangeN(ctx, s.key, formatID(c.id), "+", limit+1)
	_, err := tx.Exec(ctx)
	info, entries := infoCmd.Val(), rangeCmd.Val()
	if redis.HasErrorPrefix(err, "no such key") {
		info = &redis.XInfoStream{LastGeneratedID: "0-0"}
	} else if err != nil {
		return nil, nil, err
	}

	var isSame bool
	if len(entries) > 0 && parseID(entries[0].ID) == c.id {
		isSame, entries = hashOf(entries[0]) == c.hash, entries[1:]
	} else { // that entry must have been trimmed or deleted
		isSame = c.isBeforeAll(info) || !c.id.After(parseID(info.MaxDeletedEntryID))
	}
	switch {
	case c.id.After(parseID(info.LastGeneratedID)):
		return nil, nil, changed("stream %q ends at %s, before the stored position %s", s.key, info.LastGeneratedID, formatID(c.id))
	case c.hash != 0 && !isSame:
		return nil, nil, changed("stream %q has earlier entries, but not the one that was read at %s", s.key, formatID(c.id))
	}
	return info, entries, nil
}

func (c streamCursor) isBeforeAll(info *redis.XInfoStream) bool {
	return info.Length == 0 || parseID(info.FirstEntry.ID).After(c.id)
}

// advance returns the cursor after a snapshot's entries, and how many entries on the way were deleted unread.
func (c streamCursor) advance(info *redis.XInfoStream, entries []redis.XMessage, atEnd bool) (next streamCursor, lost int64) {
	next = streamCursor{id: c.id, passed: c.passed, hash: c.hash}
	if c.isBeforeAll(info) {
		next.passed = info.EntriesAdded - info.Length
	}
	if next.passed += int64(len(entries)); len(entries) > 0 {
		last := entries[len(entries)-1]
		next.id, next.hash = parseID(last.ID), hashOf(last)
	}
	if atEnd {
		next.passed = info.EntriesAdded
		if end := parseID(info.LastGeneratedID); end != next.id {
			next.id, next.hash = end, 0
		}
	}
	if c.isNew {
		return next, 0 // what went before the first reading was never expected
	}
	return next, max(0, next.passed-c.passed-int64(len(entries)))
}

func messagesOf(entries []redis.XMessage) []queue.Message {
	messages := make([]queue.Message, len(entries))
	for i, entry := range entries {
		id := parseID(entry.ID)
		body, hasBody := entry.Values[bodyField].(string)
		if messages[i] = (queue.Message{Position: id, Label: entry.ID, Time: timeOf(id), Body: []byte(body)}); !hasBody {
			messages[i].Refusal = errNoBody
		}
	}
	return messages
}

// timeOf returns when an entry was added, or zero for an id that a producer chose and that cannot be a time.
// The entries of one millisecond get different times, so that the earlier one wins a tie.
func timeOf(id queue.Position) time.Time {
	const (
		year2001, year2286 = 1e12, 1e13 // in Unix milliseconds
		step               = 2          // nanoseconds, the least by which two scores' times differ
	)
	if id.Major < year2001 || id.Major >= year2286 {
		return time.Time{}
	}
	return time.UnixMilli(int64(id.Major)).Add(time.Duration(min(id.Minor, uint64(time.Millisecond/step)-1)) * step)
}
