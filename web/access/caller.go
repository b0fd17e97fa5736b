// Package access identifies callers and decides what they may do. It holds the keys, and
// signs and verifies tokens. No secret has a built-in value, and no error contains one.
package access

import (
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank"
)

// A Level is what a route needs, or what a caller has. Each includes those before it.
type Level uint8

// The levels.
const (
	Anyone Level = iota
	Reader       // a token for the board; not needed if the board is public
	Player       // a token for the board that names a player
	Writer       // the write key
	Admin        // the admin key
)

// A Caller is the identity behind a credential. It is immutable.
type Caller struct {
	Level Level
	Grant

	badToken error // why the token of a caller with the level Anyone was not accepted
}

// A Grant is the claims of a token.
type Grant struct {
	Boards       []string
	Player, Name string
	Team         string
	Expires      time.Time

	// BoardID is set for a guest. It makes the token invalid for a later board with the same name.
	BoardID string
}

// AllBoards stands for every board in a token.
const AllBoards = "*"

var (
	nobody = &Caller{Level: Anyone}
	writer = &Caller{Level: Writer}
	admin  = &Caller{Level: Admin}
)

// WithBadToken returns a caller who may do what anyone may. Anything else is refused with the token's error.
func WithBadToken(cause error) *Caller { return &Caller{Level: Anyone, badToken: cause} }

// HasKey reports whether the caller is a backend or an admin.
func (c *Caller) HasKey() bool { return c.Level >= Writer }

// Needs refuses a caller who cannot have the level on any board. Anyone may be a Reader of a public board.
func (c *Caller) Needs(level Level) error {
	if c.Level >= level || level == Reader {
		return nil
	}
	if c.badToken != nil {
		return c.badToken
	}
	needed := map[Level]string{Player: "a key or a player's token", Writer: "the write key or the admin key", Admin: "the admin key"}[level]
	if c.Level == Anyone {
		return rank.CodeUnauthorized.New("send %s as Authorization: Bearer …", needed)
	}
	return rank.CodeForbidden.New("this needs %s", needed)
}

// NeedsOn refuses a caller who lacks a level on one board.
func (c *Caller) NeedsOn(b *rank.Board, level Level) error {
	switch err := c.Needs(level); {
	case err != nil || level == Anyone || level == Reader && b.Public || c.Covers(b):
		return err
	case c.badToken != nil:
		return c.badToken
	case c.Level == Anyone:
		return rank.CodeUnauthorized.New("board %q is private; send a key or a token as Authorization: Bearer …", b.Name)
	case c.BoardID != "" && slices.Contains(c.Boards, b.Name):
		return rank.CodeUnauthorized.New("the board that this guest joined was deleted; join again")
	default:
		return rank.CodeForbidden.New("the token is not for board %q", b.Name)
	}
}

// Covers reports whether the caller's credential is good for a board.
func (c *Caller) Covers(b *rank.Board) bool {
	listed := slices.Contains(c.Boards, b.Name) || slices.Contains(c.Boards, AllBoards)
	return c.HasKey() || listed && (c.BoardID == "" || c.BoardID == b.ID)
}

// CoversAll reports whether the caller's credential is good for every board.
func (c *Caller) CoversAll() bool {
	return c.HasKey() || slices.Contains(c.Boards, AllBoards) && c.BoardID == ""
}

// ActsAs returns the player whom a request is about. A key may name any player.
// A player's token may name only its own player, who is also the default.
func (c *Caller) ActsAs(named string) (string, error) {
	if c.HasKey() {
		return named, nil
	}
	if named != "" && named != c.Player {
		return "", rank.CodeForbidden.New("this token acts only as player %.64q", c.Player)
	}
	return c.Player, nil
}
