package access

import (
	"slices"
	"strings"

	"github.com/rankcast/rankcast/rank"
)

// A Permission is a set of rights. A caller has a set, and a route needs any one right of its own set.
type Permission uint16

// Anyone is what a route needs if it is open to all.
const Anyone Permission = 0

// The rights. But for Admin, each holds only on the caller's boards.
const (
	Read      Permission = 1 << iota // standings and settings; anyone has it on a public board
	Player                           // act as the one player whom a token names
	Feed                             // a board's events; a key has it with Read, and a token does not
	Post                             // send scores, and strike or edit the key's own
	Moderate                         // see and change everything about any player
	Tokens                           // make tokens
	Manage                           // settings, resets, questions and results
	AnyImport                        // strike or replace an import that another key sent
	Admin                            // deleting boards; keys, the audit log, webhooks, rejects and metrics
)

// What the two keys that every server has may do.
const (
	writeKeyMay = Read | Feed | Post | Moderate | Tokens | AnyImport
	adminKeyMay = writeKeyMay | Manage | Admin
)

// A mayWord is a value of a scoped key's may, with the rights that it gives.
type mayWord struct {
	word          string
	means, brings Permission // the word's own rights, and those that come with them
}

var mayWords = []mayWord{
	{"read", Read | Feed, 0},
	{"post", Post, 0},
	{"moderate", Moderate, Read | Feed},
	{"tokens", Tokens, Read | Feed},
	{"manage", Manage | AnyImport, Read | Feed},
}

// parseMay returns the rights that a scoped key's may gives.
func parseMay(words []string) (may Permission, _ error) {
	const choices = "read, post, moderate, tokens and manage"
	if len(words) == 0 {
		return 0, rank.CodeInvalid.New("may is required: a list of any of %s", choices)
	}
	for _, word := range words {
		i := slices.IndexFunc(mayWords, func(w mayWord) bool { return w.word == word })
		if i < 0 {
			return 0, rank.CodeInvalid.New("may has %.64q; the choices are %s", word, choices)
		}
		may |= mayWords[i].means | mayWords[i].brings
	}
	return may, nil
}

// Allows reports whether a caller who has p meets a need.
func (p Permission) Allows(needs Permission) bool { return needs == Anyone || p&needs != 0 }

// describe says, for an error, who meets a need.
func describe(needs Permission) string {
	var words, callers []string
	for _, w := range mayWords {
		if w.means&needs != 0 {
			words = append(words, w.word)
		}
	}
	if needs&Player != 0 {
		callers = append(callers, "a player's token")
	}
	if writeKeyMay.Allows(needs) {
		callers = append(callers, "the write key")
	}
	callers = append(callers, "the admin key")
	if words != nil {
		callers = append(callers, "a key that may "+strings.Join(words, " or "))
	}
	if last := len(callers) - 1; last > 0 {
		callers = slices.Replace(callers, last-1, last+1, callers[last-1]+" or "+callers[last])
	}
	return strings.Join(callers, ", ")
}
