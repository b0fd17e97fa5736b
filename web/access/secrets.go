package access

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// A Secret is one of the three that a server has.
type Secret int

// The secrets.
const (
	AdminKey Secret = iota
	WriteKey
	TokenSecret
)

// Variable names the environment variable that sets a secret.
func (s Secret) Variable() string {
	return [...]string{"RANKCAST_ADMIN_KEY", "RANKCAST_WRITE_KEY", "RANKCAST_TOKEN_SECRET"}[s]
}

// minLength keeps a secret from being guessed.
const minLength = 16

// Secrets has each secret's values: the one in use, then older ones that are still accepted.
type Secrets [3][]string

// generated stores each generated secret under its variable's name, and a hash of each revoked one.
var generated = store.Table{Name: "secrets"}

func revokedID(value string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(value))) }

// errNoneGenerated refuses a rotation that would revoke nothing.
var errNoneGenerated = rank.CodeInvalid.New(`every secret is set in the environment, and there is no scoped key; change one there, as "new,old" until the old is out of use`)

// FromEnvironment reads the secrets that are set.
func FromEnvironment(getenv func(string) string) (set Secrets, err error) {
	for s := range Secret(len(set)) {
		for value := range strings.SplitSeq(getenv(s.Variable()), ",") {
			if value = strings.TrimSpace(value); value != "" {
				set[s] = append(set[s], value)
			}
		}
	}
	return set, set.check()
}

// check refuses a secret that could be guessed, or that is also another secret.
func (set Secrets) check() error {
	for s := range Secret(len(set)) {
		for _, value := range set[s] {
			if len(value) < minLength {
				return fmt.Errorf("%s must have at least %d characters; unset it to have one generated", s.Variable(), minLength)
			}
			if slices.Contains(slices.Concat(set[:s]...), value) {
				return fmt.Errorf("%s must differ from the other secrets, or whoever has one has both", s.Variable())
			}
		}
	}
	return nil
}

// Lacks reports whether any secret is not set.
func (set Secrets) Lacks() bool {
	return slices.ContainsFunc(set[:], func(values []string) bool { return len(values) == 0 })
}

// inForce returns a secret's valid values, given the records of generated. A value from the environment may
// have been revoked, because `export $(rankcast keys)` copies generated secrets there.
func (set Secrets) inForce(s Secret, record func(id string) string) []string {
	values := slices.DeleteFunc(slices.Clone(set[s]), func(value string) bool { return record(revokedID(value)) != "" })
	if len(values) == 0 {
		return strings.Fields(record(s.Variable()))
	}
	return values
}

// Stored returns the valid secrets without generating any, so some may be missing.
func (set Secrets) Stored(ctx context.Context, catalog rank.Shard) (all Secrets, err error) {
	var queries []store.Query
	for s := range Secret(len(set)) {
		queries = append(queries, store.Query{Op: store.Get, Table: generated, ID: s.Variable()})
		for _, value := range set[s] {
			queries = append(queries, store.Query{Op: store.Get, Table: generated, ID: revokedID(value)})
		}
	}
	answers, _, err := catalog.ReadOrStale(ctx, queries...)
	records := map[string]string{}
	for i, answer := range answers {
		records[queries[i].ID] = answer.Value
	}
	for s := range Secret(len(set)) {
		all[s] = set.inForce(s, func(id string) string { return records[id] })
	}
	return all, err
}

// Generate stores a new value for each secret that is neither set nor stored, and returns all the secrets.
// With replace, it instead revokes and regenerates the stored secrets that are in use, and withdraws every scoped key.
func (set Secrets) Generate(ctx context.Context, catalog rank.Shard, replace bool) (all Secrets, err error) {
	err = catalog.Update(ctx, func(tx *rank.Tx) error {
		renewed, record := replace && withdrawAll(tx), func(id string) string { return tx.Get(generated, id) }
		for s := range Secret(len(set)) {
			values, stored := set.inForce(s, record), record(s.Variable())
			revoke := replace && slices.Contains(values, stored)
			if revoke {
				tx.Put(generated, revokedID(stored), s.Variable())
			}
			if revoke || !replace && len(values) == 0 {
				renewed = tx.Put(generated, s.Variable(), strings.ToLower(rand.Text()+rand.Text()[:14]))
			}
			all[s] = set.inForce(s, record)
		}
		if replace && !renewed {
			return errNoneGenerated
		}
		return nil
	})
	return all, err
}
