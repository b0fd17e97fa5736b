// Package access identifies callers and decides what they may do. It holds the keys, and
// signs and verifies tokens. No secret has a built-in value, and no error contains one.
package access

import (
	"time"

	"github.com/rankcast/rankcast/rank"
)

// A Caller is the identity behind a credential. It is immutable.
type Caller struct {
	May Permission
	Key string // the name of the caller's key; it is empty for a token
	Grant

	badToken error // why the token of a caller who has no rights was not accepted
}

// A Grant is the claims of a token. A key has only Boards and KeyID.
type Grant struct {
	Boards       rank.Patterns
	Player, Name string
	Team         string
	Segments     []rank.ID
	Issued       time.Time // tells whether Team is out of date; zero if the token does not say
	Expires      time.Time

	// BoardID is set for a guest. It makes the token invalid for a later board with the same name.
	BoardID string

	// KeyID is set for a scoped key, and for the tokens that it makes. They end when it is withdrawn.
	KeyID string
}

// The names of the two keys that every server has.
const (
	AdminName = "admin"
	WriteName = "write"
)

var (
	nobody = &Caller{}
	writer = &Caller{May: writeKeyMay, Key: WriteName, Grant: Grant{Boards: rank.Patterns{rank.AllBoards}}}
	admin  = &Caller{May: adminKeyMay, Key: AdminName, Grant: Grant{Boards: rank.Patterns{rank.AllBoards}}}
)

// WithBadToken returns a caller who may do what anyone may. Anything else is refused with the token's error.
func WithBadToken(cause error) *Caller { return &Caller{badToken: cause} }

// HasKey reports whether the caller has a key, and not a token or nothing.
func (c *Caller) HasKey() bool { return c.Key != "" }

// ScopedKey returns the name of the caller's key, unless that is the admin key or the write key.
func (c *Caller) ScopedKey() string {
	if c.KeyID == "" {
		return ""
	}
	return c.Key
}

// Needs refuses a caller who cannot meet a need on any board. Anyone may Read a public board.
func (c *Caller) Needs(needs Permission) error {
	if needs&Read != 0 || c.May.Allows(needs) {
		return nil
	}
	return c.lacks(needs)
}

func (c *Caller) lacks(needs Permission) error {
	switch {
	case c.badToken != nil:
		return c.badToken
	case c.May == Anyone:
		return rank.CodeUnauthorized.New("send %s as Authorization: Bearer …", describe(needs))
	default:
		return rank.CodeForbidden.New("this needs %s", describe(needs))
	}
}

// MayOn reports whether the caller meets a need on one board.
func (c *Caller) MayOn(b *rank.Board, needs Permission) bool {
	return needs == Anyone || needs&Read != 0 && b.Public || c.May.Allows(needs) && c.Covers(b)
}

// NeedsOn is MayOn with an error that says why not.
func (c *Caller) NeedsOn(b *rank.Board, needs Permission) error {
	switch {
	case c.MayOn(b, needs):
		return nil
	case c.May == Anyone && c.badToken == nil && needs&Read != 0:
		return rank.CodeUnauthorized.New("board %q is private; send a key or a token as Authorization: Bearer …", b.Name)
	case !c.May.Allows(needs):
		return c.lacks(needs)
	case c.Boards.Match(b.Name):
		return rank.CodeUnauthorized.New("the board that this guest joined was deleted; join again")
	default:
		return c.NeedsBoard(b.Name)
	}
}

// NeedsBoard refuses a caller whose boards do not include a name, or all that a pattern matches. The board need not exist.
func (c *Caller) NeedsBoard(pattern string) error {
	switch {
	case c.Boards.Match(pattern):
		return nil
	case c.HasKey():
		return rank.CodeForbidden.New("key %q is not for board %.70q", c.Key, pattern)
	default:
		return rank.CodeForbidden.New("the token is not for board %.70q", pattern)
	}
}

// Covers reports whether the caller's credential is for a board. It says nothing of what they may do there.
func (c *Caller) Covers(b *rank.Board) bool {
	return c.Boards.Match(b.Name) && (c.BoardID == "" || c.BoardID == b.ID)
}

// MayEverywhere reports whether the caller meets a need on every board.
func (c *Caller) MayEverywhere(needs Permission) bool {
	return c.May.Allows(needs) && c.Boards.Match(rank.AllBoards) && c.BoardID == ""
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
