package hub

import (
	"bytes"
	"maps"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/cache"
	"github.com/rankcast/rankcast/rank"
)

var (
	heartbeat      = []byte(`{"type":"heartbeat"}`)
	noAnnouncement = []byte(`{"type":"reset"}`)
)

// A frame is a page that is encoded once for all its viewers. It is immutable.
type frame struct {
	number   uint64 // a viewer is sent at most one frame with each number
	reply    *cache.Reply
	snapshot func() []byte
	delta    func() []byte // the changes since the previous number; nil if a snapshot must be sent
}

func firstFrame(reply *cache.Reply) *frame { return (&frame{number: 1}).withReply(reply) }

// withReply returns a frame with a newer page and the same number, so only new viewers are sent it.
func (f *frame) withReply(reply *cache.Reply) *frame {
	return &frame{number: f.number, reply: reply, snapshot: sync.OnceValue(func() []byte { return asSnapshot(reply.JSON()) })}
}

// asSnapshot adds the type to a page's JSON.
func asSnapshot(page []byte) []byte { return append([]byte(`{"type":"snapshot",`), page[len("{"):]...) }

func (f *frame) next(reply *cache.Reply) *frame {
	next, before := f.withReply(reply), f.reply.Page
	// A decaying window has no deltas: every score changes with time, and each viewer's scores are from a different
	// moment. Nor has a list of unranked players, which a viewer could not sort.
	unranked := len(reply.Entries) > 0 && reply.Entries[0].Rank == 0
	if next.number++; !decays(f.reply) && !decays(reply) && !unranked {
		next.delta = sync.OnceValue(func() []byte { return encodeDelta(before, reply.Page) })
	}
	return next
}

func decays(reply *cache.Reply) bool { return reply.ReadSet.Slot.Kind == rank.Decaying }

// differs reports whether a page has changed in a way that viewers must be sent at once. A new total alone can wait.
func differs(old, next *cache.Reply) bool {
	a, b := &old.Summary, &next.Summary
	return a.Period != b.Period || !a.EndsAt.Equal(b.EndsAt) || a.Final != b.Final || a.Settling != b.Settling ||
		a.Stale != b.Stale || old.Next != next.Next || !old.ReadSet.SameRows(next.ReadSet) || !maps.Equal(old.Features, next.Features)
}

func encodeDelta(before, after *rank.Page) []byte {
	delta := struct {
		Type string `json:"type"`
		rank.Summary
		Changed []rank.Entry `json:"changed"`
		Removed []string     `json:"removed"`
		Next    string       `json:"next,omitzero"`
		Fields  rank.Fields  `json:",embed"`
	}{Type: "delta", Summary: after.Summary, Next: after.Next, Fields: after.Features}

	left := make(map[string]*rank.Entry, len(before.Entries))
	for i, e := range before.Entries {
		left[e.Player] = &before.Entries[i]
	}
	for _, e := range after.Entries {
		old := left[e.Player]
		if old == nil || old.Rank != e.Rank || old.Score != e.Score || old.Tiebreak != e.Tiebreak || old.Name != e.Name || !bytes.Equal(old.Meta, e.Meta) ||
			!old.SameExtras(e.Extras) {
			delta.Changed = append(delta.Changed, e)
		}
		delete(left, e.Player)
	}
	for _, e := range before.Entries {
		if left[e.Player] != nil {
			delta.Removed = append(delta.Removed, e.Player)
		}
	}
	return encode(delta)
}

func encodeSettings(b *rank.Board) []byte {
	return encode(struct {
		Type     string         `json:"type"`
		Settings *rank.Settings `json:"settings"`
	}{"settings", &b.Settings})
}

func encode(value any) []byte {
	data, _ := json.Marshal(value, json.Deterministic(true)) // its text and numbers were checked when they were posted
	return data
}
