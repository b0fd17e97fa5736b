package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"strconv"
	"time"
)

// From RFC 6455, section 5.2.
const (
	finalBit, maskBit      = 0x80, 0x80
	opText, opPing, opPong = 0x1, 0x9, 0xA
	twoByteLength          = 126
)

// A viewer watches a board on a raw WebSocket, and notes when the best score rises.
type viewer struct {
	*client
	sightings []sighting
}

type sighting struct {
	best int64
	at   time.Time
}

// join returns once the viewer has its first snapshot.
func join(ctx context.Context, addr, path string, lifetime time.Duration) (*viewer, error) {
	c, err := dial(ctx, addr, lifetime)
	if err != nil {
		return nil, err
	}
	v := &viewer{client: c}
	_, err = c.exchange(fmt.Appendf(nil, "GET %s HTTP/1.1\r\nHost: %s\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"+
		"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n", path, addr), "101")
	if err == nil {
		_, err = v.nextBest()
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return v, nil
}

// watch returns once the best score has risen from first to last.
func (v *viewer) watch(first, last int64) error {
	for seen := first; seen < last; {
		best, err := v.nextBest()
		switch {
		case err != nil:
			return fmt.Errorf("a viewer was left %d writes behind: %w", last-seen, err)
		case best < seen || best > last:
			return fmt.Errorf("a viewer saw a best score of %d after %d, with %d the last", best, seen, last)
		case best > seen:
			v.sightings, seen = append(v.sightings, sighting{best, time.Now()}), best
		}
	}
	return nil
}

// nextBest reads the first score of the next snapshot.
func (v *viewer) nextBest() (int64, error) {
	text, err := v.nextText()
	if err != nil {
		return 0, err
	}
	_, score, _ := bytes.Cut(text, []byte(`"score":`))
	end := bytes.IndexAny(score, ",}")
	if end < 0 {
		return 0, fmt.Errorf("no score in %s", text)
	}
	return strconv.ParseInt(string(score[:end]), 10, 64)
}

// nextText answers pings on the way. It takes only whole frames under 64 KiB.
func (v *viewer) nextText() ([]byte, error) {
	for {
		if err := v.readBody(2); err != nil {
			return nil, err
		}
		kind, length := v.body[0], int(v.body[1])
		if length > twoByteLength {
			return nil, fmt.Errorf("a frame that starts %#x is masked or too long", v.body)
		}
		if length == twoByteLength {
			if err := v.readBody(2); err != nil {
				return nil, err
			}
			length = int(binary.BigEndian.Uint16(v.body))
		}
		if err := v.readBody(length); err != nil {
			return nil, err
		}

		switch kind {
		case finalBit | opText:
			return v.body, nil
		case finalBit | opPing:
			// A mask of zeros leaves the payload as it is.
			if _, err := v.conn.Write(append([]byte{finalBit | opPong, maskBit | byte(length), 0, 0, 0, 0}, v.body...)); err != nil {
				return nil, err
			}
		default:
			return nil, fmt.Errorf("unexpected frame %#x: %q", kind, v.body)
		}
	}
}
