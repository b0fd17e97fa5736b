package hub

import (
	"bytes"
	"context"

	"github.com/coder/websocket"
)

// flush sends whatever is newer than what the viewer has, unless their socket is still full.
func (v *viewer) flush() {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.closing || !v.netConn.cork() {
		return
	}
	// The settings are loaded after the rows and sent before them, so no row arrives ahead of the settings that it needs.
	frame, me, bh := v.topic.frame.Load(), v.newestMe(), v.boardHub
	if frame == nil { // the viewer has moved to a new topic, which broadcasts once it has read its page
		v.netConn.uncork()
		return
	}
	if v.sub.Settings {
		v.sendIfNew(&v.sentSettings, bh.settings.Load())
	}
	if me != nil && decays(frame.reply) {
		v.sendDecayed(frame, me)
	}
	v.sendPage(frame)
	v.sendAnnouncement(bh.board.Load().Announcement)
	v.sendMe(me)
	for kind := range summaryKinds {
		if s := v.summaries[kind].Load(); s != nil {
			v.sendIfNew(&v.sentSummaries[kind], s.message.Load())
		}
	}
	if v.heartbeatDue {
		v.heartbeatDue = false
		v.send(heartbeat)
	}
	v.netConn.uncork()
}

func (v *viewer) sendPage(f *frame) {
	switch {
	case f.number == v.number:
	case v.sub.Delta && f.number == v.number+1 && f.delta != nil:
		v.send(f.delta())
	default:
		v.send(f.snapshot())
	}
	v.number = f.number
}

func (v *viewer) sendAnnouncement(announcement []byte) {
	switch {
	case bytes.Equal(announcement, v.announcement):
	case len(announcement) == 0:
		v.send(noAnnouncement)
	default:
		v.send(announcement)
	}
	v.announcement = announcement
}

// sendIfNew sends a message unless it is the one that was last sent.
func (v *viewer) sendIfNew(sent **[]byte, message *[]byte) {
	if message != *sent {
		*sent = message
		v.send(*message)
	}
}

// send never blocks. It ignores errors, because a failed socket also ends readLoop.
func (v *viewer) send(message []byte) {
	_ = v.conn.Write(context.Background(), websocket.MessageText, message)
}
