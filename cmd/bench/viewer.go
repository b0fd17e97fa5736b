package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"time"
)

// From RFC 6455, section 5.2.
const (
	finalBit, maskBit              = 0x80, 0x80
	opText, opPing, opPong         = 0x1, 0x9, 0xA
	twoByteLength, eightByteLength = 126, 127
)

// A viewer watches a board on a raw WebSocket, and records when the best score rises.
type viewer struct {
	*client
	nextBoard func() ([]byte, error)
	receipts  []receipt
}

type receipt struct {
	best int64
	at   time.Time
}

func upgrade(ctx context.Context, addr, path string) (*viewer, error) {
	c, err := dial(ctx, addr)
	if err != nil {
		return nil, err
	}
	_, err = c.exchange(fmt.Appendf(nil, "GET %s HTTP/1.1\r\nHost: %s\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"+
		"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n", path, addr), "101")
	if err != nil {
		c.close()
		return nil, err
	}
	v := &viewer{client: c}
	v.nextBoard = v.nextText
	return v, nil
}

// join returns once the viewer has its first snapshot.
func join(ctx context.Context, addr, path string) (*viewer, error) {
	v, err := upgrade(ctx, addr, path)
	if err != nil {
		return nil, err
	}
	if _, err = v.nextBest(); err != nil {
		v.close()
		return nil, err
	}
	return v, nil
}

var errLeftBehind = errors.New("a viewer was left behind")

// watch returns once the best score has risen from first to last.
func (v *viewer) watch(first, last int64) error {
	for seen := first; seen < last; {
		best, err := v.nextBest()
		switch {
		case err != nil:
			return fmt.Errorf("%w by %d writes: %w", errLeftBehind, last-seen, err)
		case best < seen || best > last:
			return fmt.Errorf("a viewer saw a best score of %d after %d, with %d the last", best, seen, last)
		case best > seen:
			v.receipts, seen = append(v.receipts, receipt{best, time.Now()}), best
		}
	}
	return nil
}

// nextBest reads the first score of the next snapshot.
func (v *viewer) nextBest() (int64, error) {
	text, err := v.nextBoard()
	if err != nil {
		return 0, err
	}
	return number(text, `"score":`)
}

// number reads the whole number after the first key in some JSON.
func number(text []byte, key string) (int64, error) {
	_, rest, _ := bytes.Cut(text, []byte(key))
	end := bytes.IndexAny(rest, ",}")
	if end < 0 {
		return 0, fmt.Errorf("no %s in %.500s", key, text)
	}
	return strconv.ParseInt(string(rest[:end]), 10, 64)
}

// nextOfType passes over frames of other types.
func (v *viewer) nextOfType(kind string) ([]byte, error) {
	for {
		if text, err := v.nextText(); err != nil || bytes.Contains(text, []byte(`"type":"`+kind+`"`)) {
			return text, err
		}
	}
}

// nextText returns the next text frame, and answers any pings before it. It does not support fragmented messages.
func (v *viewer) nextText() ([]byte, error) {
	for {
		kind, err := v.nextFrame()
		if err != nil {
			return nil, err
		}
		switch kind {
		case finalBit | opText:
			return v.body, nil
		case finalBit | opPing:
			if err := v.sendFrame(opPong, v.body); err != nil {
				return nil, err
			}
		default:
			return nil, fmt.Errorf("unexpected frame %#x: %.500q", kind, v.body)
		}
	}
}

// nextFrame reads a frame, and leaves its payload in v.body.
func (v *viewer) nextFrame() (kind byte, err error) {
	if err := cmp.Or(v.extendDeadline(), v.readBody(2)); err != nil {
		return 0, err
	}
	kind, length := v.body[0], int(v.body[1])
	switch length {
	case twoByteLength:
		err = v.readBody(2)
		length = int(binary.BigEndian.Uint16(v.body))
	case eightByteLength:
		err = v.readBody(8)
		length = int(binary.BigEndian.Uint32(v.body[4:]))
	}
	if err != nil {
		return 0, err
	}
	return kind, v.readBody(length)
}

// sendFrame sends a payload of up to 125 bytes. Its mask is zero, so the payload needs no masking.
func (v *viewer) sendFrame(op byte, payload []byte) error {
	_, err := v.conn.Write(append([]byte{finalBit | op, maskBit | byte(len(payload)), 0, 0, 0, 0}, payload...))
	return err
}
