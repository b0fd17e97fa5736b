package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
)

// centrifugoTarget publishes each complete top 10 to a new Centrifugo channel, which must allow anonymous subscribers.
// It publishes on one connection, to keep the messages in order.
func (r *runner) centrifugoTarget(context.Context) (fanoutTarget, error) {
	addr, channel := string(r.Centrifugo), "bench"+rand.Text()
	return fanoutTarget{
		writeAddr: addr, pid: r.CentrifugoPID, writers: 1,
		join: func(ctx context.Context) (*viewer, error) { return subscribe(ctx, addr, channel) },
		write: func(c *client, best int64) error {
			body := fmt.Sprintf(`{"channel":%q,"data":{"type":"snapshot",%s}}`, channel, tenRows(best))
			reply, err := c.exchange(encode(addr, "apikey "+r.CentrifugoKey, http.MethodPost, "/api/publish", body), "2")
			if err == nil && bytes.Contains(reply, []byte(`"error"`)) {
				return fmt.Errorf("refused: %s", reply)
			}
			return err
		},
	}, nil
}

// subscribe speaks Centrifugo's JSON client protocol, in which a frame holds one message a line.
func subscribe(ctx context.Context, addr, channel string) (*viewer, error) {
	v, err := upgrade(ctx, addr, "/connection/websocket")
	if err != nil {
		return nil, err
	}
	err = v.sendFrame(opText, fmt.Appendf(nil, `{"id":1,"connect":{}}`+"\n"+`{"id":2,"subscribe":{"channel":%q}}`, channel))
	for text := []byte(nil); err == nil && !bytes.Contains(text, []byte(`"subscribe"`)); {
		if text, err = v.nextText(); bytes.Contains(text, []byte(`"error"`)) {
			err = fmt.Errorf("refused: %s", text)
		}
	}
	if err != nil {
		v.close()
		return nil, err
	}
	v.nextBoard = v.nextPublication
	return v, nil
}

// nextPublication returns the newest message in the next frame. It also answers pings, which are empty messages.
func (v *viewer) nextPublication() (newest []byte, err error) {
	for newest == nil && err == nil {
		var text []byte
		text, err = v.nextText()
		for line := range bytes.SplitSeq(text, []byte("\n")) {
			if string(line) == "{}" {
				err = v.sendFrame(opText, line)
			} else if len(line) > 0 {
				newest = line
			}
		}
	}
	return newest, err
}
