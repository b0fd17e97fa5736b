package access

import (
	"cmp"
	"errors"
	"math"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/golang-jwt/jwt/v5"

	"github.com/rankcast/rankcast/rank"
)

// nbfLeeway is how far the clock of a backend that signs tokens may be ahead of ours.
const nbfLeeway = time.Minute

var parser = jwt.NewParser(jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Name}), jwt.WithExpirationRequired())

type claims struct {
	jwt.RegisteredClaims
	Player   rank.ID   `json:"sub,omitempty"`
	Name     string    `json:"name,omitempty"`
	Team     rank.ID   `json:"team,omitempty"`
	Boards   []string  `json:"boards"`
	Segments []rank.ID `json:"segments,omitempty"`
	BoardID  string    `json:"board_id,omitempty"`
	KeyID    string    `json:"key_id,omitempty"`

	// Issued takes the place of IssuedAt, which the library cuts to a whole second. RFC 7519 allows a fraction.
	Issued float64 `json:"iat,omitempty"`
}

// UnmarshalJSON reads claims by the same rules as the rest of the API: a whole number as sub counts as its digits.
func (c *claims) UnmarshalJSON(data []byte) error {
	type plain claims
	return json.Unmarshal(data, (*plain)(c))
}

// GetNotBefore adds the leeway, which the parser's own option would also add to exp.
func (c *claims) GetNotBefore() (*jwt.NumericDate, error) {
	if c.NotBefore == nil {
		return nil, nil //nolint:nilnil // the parser takes nil for a claim that is absent
	}
	return jwt.NewNumericDate(c.NotBefore.Add(-nbfLeeway)), nil
}

// issued returns the zero time unless iat is a time at which the token can have been issued.
func (c *claims) issued() time.Time {
	if c.Issued <= 0 || c.Issued > float64(c.ExpiresAt.Unix()) {
		return time.Time{}
	}
	return time.UnixMilli(int64(math.Round(c.Issued * 1000)))
}

func (g *Grant) check() error {
	err := cmp.Or(g.Boards.Check("boards"), rank.CheckText("name", g.Name, rank.MaxName))
	if g.Player != "" {
		err = cmp.Or(err, rank.CheckPlayer("player", g.Player))
	}
	if g.Team != "" {
		err = cmp.Or(err, rank.CheckID("team", g.Team))
	}
	return cmp.Or(err, rank.CheckSegments(g.Segments))
}

// NeedsToGrant refuses to let the caller make a token that could do more than they can.
func (c *Caller) NeedsToGrant(g *Grant) error {
	err := g.check()
	for _, pattern := range g.Boards {
		err = cmp.Or(err, c.NeedsBoard(pattern))
	}
	if err == nil && g.Player != "" && !c.May.Allows(Post) {
		return rank.CodeForbidden.New("key %q may not post, so it cannot make a token for a player", c.Key)
	}
	return err
}

// A Token is a signed Grant, as a client receives it.
type Token struct {
	Token     string    `json:"token"`
	Player    string    `json:"player,omitzero"`
	Name      string    `json:"name,omitzero"`
	Team      string    `json:"team,omitzero"`
	Segments  []rank.ID `json:"segments,omitempty"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Issue returns a token that lasts for at least ttl. It rounds the expiry up to a whole second, as a JWT stores it.
func (k *Keyring) Issue(g Grant, ttl time.Duration) (Token, error) {
	g.Issued = time.Now()
	g.Expires = g.Issued.Add(ttl).Add(time.Second - 1).Truncate(time.Second).UTC()
	signed, err := k.Sign(g)
	return Token{signed, g.Player, g.Name, g.Team, g.Segments, g.Expires}, err
}

// Sign returns the JWT for a grant.
func (k *Keyring) Sign(g Grant) (string, error) {
	if err := g.check(); err != nil {
		return "", err
	}
	c := &claims{
		RegisteredClaims: jwt.RegisteredClaims{ExpiresAt: jwt.NewNumericDate(g.Expires)},
		Player:           rank.ID(g.Player), Name: g.Name, Team: rank.ID(g.Team), Boards: g.Boards, Segments: g.Segments, BoardID: g.BoardID, KeyID: g.KeyID,
	}
	if g.Team != "" && !g.Issued.IsZero() {
		c.Issued = float64(g.Issued.UnixMilli()) / 1000
	}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, c).SignedString([]byte(k.Current(TokenSecret)))
}

// LooksLikeToken reports whether a credential starts as a JWT does, with {" in base64.
func LooksLikeToken(credential string) bool { return strings.HasPrefix(credential, "eyJ") }

func verify(token string, secrets []string) (*Caller, error) {
	if strings.Count(token, ".") != 2 {
		return nil, rank.CodeUnauthorized.New("that is neither a key of this server nor a token; `rankcast keys` prints the keys")
	}
	var keys jwt.VerificationKeySet
	for _, secret := range secrets {
		keys.Keys = append(keys.Keys, []byte(secret))
	}
	var c claims
	parsed, err := parser.ParseWithClaims(token, &c, func(*jwt.Token) (any, error) { return keys, nil })
	switch {
	case errors.Is(err, jwt.ErrTokenExpired):
		return nil, rank.CodeTokenExpired.New("the token has expired; get a new one")
	case err != nil:
		return nil, rank.CodeUnauthorized.New("the token must be a JWT with exp and boards, signed by HS256 with the token secret (%.200s)", err)
	}
	if _, critical := parsed.Header["crit"]; critical { // RFC 7515, section 4.1.11
		return nil, rank.CodeUnauthorized.New("the token's header has crit, and this server supports no JWT extension; leave it out")
	}
	caller := &Caller{May: Read, Grant: Grant{
		Boards: c.Boards, Player: string(c.Player), Name: c.Name, Team: string(c.Team), Segments: c.Segments,
		Issued: c.issued(), Expires: c.ExpiresAt.Time, BoardID: c.BoardID, KeyID: c.KeyID,
	}}
	if caller.Player != "" {
		caller.May |= Player
	}
	if err := caller.check(); err != nil {
		return nil, rank.CodeUnauthorized.New("in the token, %s", err)
	}
	return caller, nil
}
