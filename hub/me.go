package hub

import (
	"maps"
	"time"

	"github.com/rankcast/rankcast/rank"
)

// MaxAround is the most rows on each side of a subscription's Me.
const MaxAround = 10

// A meState is where a tracked player stands, with the frame that says so. It is immutable.
type meState struct {
	rank.Followed
	fields     rank.Fields
	withAround bool
	message    []byte // as of ReadAt, for a viewer who may not see the name of a player with no row
}

func newMeState(followed rank.Followed, fields rank.Fields, withAround bool) *meState {
	me := &meState{Followed: followed, fields: fields, withAround: withAround}
	me.message = me.encode(me.ReadAt, false)
	return me
}

func (me *meState) encode(at time.Time, alwaysNamed bool) []byte {
	row := me.Entry(at)
	frame := struct {
		Type     string       `json:"type"`
		Player   string       `json:"player"`
		Rank     *int         `json:"rank"`
		Score    rank.Number  `json:"score"`
		Tiebreak rank.Numbers `json:"tiebreak,omitzero"`
		Ahead    rank.Number  `json:"ahead,omitzero"`
		rank.Extras
		Name   string       `json:"name,omitzero"`
		Around []rank.Entry `json:"around,omitzero"`
		Fields rank.Fields  `json:",embed"`
	}{Type: "me", Player: row.Player, Score: row.Score, Tiebreak: row.Tiebreak, Ahead: me.Ahead(at), Extras: row.Extras, Fields: me.fields}
	if row.Rank != 0 {
		frame.Rank = &row.Rank
	}
	if me.IsVisible() || alwaysNamed {
		frame.Name = row.Name
	}
	if me.withAround {
		frame.Around = me.Around(at)
	}
	return encode(frame)
}

// newestMe returns where the viewer's player stands, or nil if they have none or it is not yet known.
func (v *viewer) newestMe() *meState {
	if p := v.me.Load(); p != nil {
		return p.state.Load()
	}
	return nil
}

// sendMe sends the player's standing if it has changed. The caller must hold v.mu.
func (v *viewer) sendMe(me *meState) {
	switch {
	case me == v.sentMe:
	case !me.IsVisible() && v.sub.AlwaysNamed:
		v.send(me.encode(me.ReadAt, true))
	case me.IsVisible() || v.sentMe == nil || v.sentMe.IsVisible() || !maps.Equal(me.fields, v.sentMe.fields):
		v.send(me.message) // otherwise only a name that the viewer may not see has changed
	}
	v.sentMe = me
}

// sendDecayed sends a decaying window's page and the player's standing, if either has changed. Both
// are as of one moment, the later of their reads, so that their scores can be compared. The caller must hold v.mu.
func (v *viewer) sendDecayed(f *frame, me *meState) {
	if f.number == v.number && me == v.sentMe {
		return
	}
	at := f.reply.AsOf
	if me.ReadAt.After(at) {
		at = me.ReadAt
		v.send(asSnapshot(encode(f.reply.DecayedTo(at))))
	} else {
		v.send(f.snapshot())
	}
	v.send(me.encode(at, v.sub.AlwaysNamed))
	v.number, v.sentMe = f.number, me
}

// countAround records the memory of the rows around a viewer's player, which are kept both decoded and encoded.
func (h *Hub) countAround(v *viewer, me *meState) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if v.socketUse.account != nil {
		h.memory.allocate(&v.aroundUse, v.holder, 3*len(me.message), 1)
		h.memory.enforce(&v.aroundUse)
	}
}
