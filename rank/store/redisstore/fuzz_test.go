package redisstore

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tinylib/msgp/msgp"

	"github.com/rankcast/rankcast/rank/store"
)

// published is a notice as the commit script packs it.
func published(n store.Notice) []byte {
	data := msgp.AppendString(nil, string(n.Shard))
	for _, p := range []store.Position{n.Previous, n.Head.Position} {
		data = msgp.AppendString(msgp.AppendUint64(data, p.Version), p.Hash)
	}
	data = msgp.AppendArrayHeader(msgp.AppendUint64(data, n.Head.Rev), uint32(2*len(n.Sizes)))
	for table, size := range n.Sizes {
		data = msgp.AppendInt(msgp.AppendString(data, table), size)
	}
	return data
}

// FuzzNotice checks that any message on the channel is refused, or is a notice
// that reads back the same, and never from only a part of its bytes.
func FuzzNotice(f *testing.F) {
	f.Add(published(store.Notice{Shard: "a.0", Head: store.Head{Position: store.Position{Version: 1 << 40, Hash: "\x00h"}, Rev: 2}, Sizes: map[string]int{"t": 300, "p": 0}}))
	f.Add([]byte("\xa1s\x00\xa0\x00\xa0\x00\xdd\xff\xff\xff\xff"))
	f.Add([]byte("hello"))
	f.Fuzz(func(t *testing.T, message []byte) {
		r := &reader{rest: message}
		notice := r.notice()
		if r.err != nil {
			return
		}
		again := &reader{rest: append(published(notice), "note"...)}
		require.Equal(t, notice, again.notice())
		require.Equal(t, "note", string(again.rest))

		cut := &reader{rest: message[:len(message)-len(r.rest)-1]}
		cut.notice()
		require.Error(t, cut.err)
	})
}
