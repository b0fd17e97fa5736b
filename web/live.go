package web

import (
	"crypto/sha256"
	"strings"

	"github.com/rankcast/rankcast/hub"
	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/web/access"
)

// maxLive is the most rows in a view that is watched.
const maxLive = 100

func (s *Server) watch(c *call) error {
	sub := hub.Subscription{View: c.query.view(maxLive), Me: c.query.text("me"), Gap: c.query.flag("gap", false)}
	sub.Settings, sub.Segments = c.query.flag("settings", false), c.query.flag("segments", false)
	sub.CountUnranked = c.query.flag("count_unranked", false)
	if sub.Around = c.query.whole("around", 0, 0, hub.MaxAround); sub.Me != "" {
		c.query.note(rank.CheckPlayer("me", sub.Me))
	} else if sub.Around > 0 {
		c.query.note(rank.CodeInvalid.New("around goes with me, which names the player"))
	}
	if sub.View.Segments != nil {
		c.query.note(rank.CodeInvalid.New("a repeated segment cannot be watched; GET entries, or post scores to a segment that stands for the combination"))
	}
	c.query.flag("fresh", false) // accepted and ignored, because a socket always catches up
	if player := c.query.groupOf(sub.View); player != "" && c.query.err == nil {
		return s.watchGroup(c, sub, player)
	}
	return c.subscribe(sub)
}

// subscribe upgrades the request to a WebSocket, which stays open while the caller has the route's permission on the board.
func (c *call) subscribe(sub hub.Subscription) error {
	sub.Delta, sub.Heartbeat, sub.Expires = c.query.flag("delta", false), c.query.flag("heartbeat", false), c.caller.Expires
	if c.query.err != nil {
		return c.query.err
	}
	sub.Caller = c.quotaKey()
	sub.Allowed = allowed(c.server.Keys, c.credential, c.route.Needs)
	return c.withBoard(func(b *rank.Board) error {
		sub.AlwaysNamed = c.caller.MayOn(b, access.Moderate) || c.caller.Player == sub.Me && c.caller.Covers(b)
		return c.server.Hub.Serve(c.gin.Writer, c.gin.Request, b, sub)
	})
}

// quotaKey identifies the caller for the hub's fair sharing. A guest counts as their address,
// because anybody can get many guest tokens. All the tokens of one player count as one caller.
func (c *call) quotaKey() string {
	switch {
	case c.credential == "" || c.caller.BoardID != "":
		return "address " + rank.Network(c.address()).String()
	case c.caller.Player != "":
		return "player " + c.caller.Player
	default:
		digest := sha256.Sum256([]byte(c.credential))
		return "credential " + string(digest[:16])
	}
}

// allowed returns the hub's access check. It outlives the request, so it holds a copy of the credential.
func allowed(keys *access.Keyring, credential string, needs access.Permission) func(*rank.Board) bool {
	credential = strings.Clone(credential)
	return func(b *rank.Board) bool {
		caller, err := keys.IdentifyKnown(credential)
		return err == nil && caller.NeedsOn(b, needs) == nil
	}
}
