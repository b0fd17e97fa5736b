package access

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/rankcast/rankcast/rank/batch"
	"github.com/rankcast/rankcast/rank/catalog"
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

var generated = store.Table{Name: "secrets"}

// FromEnvironment reads the secrets that are set.
func FromEnvironment(getenv func(string) string) (set Secrets, err error) {
	for s := range Secret(len(set)) {
		for value := range strings.SplitSeq(getenv(s.Variable()), ",") {
			if value = strings.TrimSpace(value); value == "" {
				continue
			}
			if len(value) < minLength {
				return set, fmt.Errorf("%s must have at least %d characters; unset it to have one generated", s.Variable(), minLength)
			}
			if slices.Contains(slices.Concat(set[:s]...), value) {
				return set, fmt.Errorf("%s must differ from the other secrets, or whoever has one has both", s.Variable())
			}
			set[s] = append(set[s], value)
		}
	}
	return set, nil
}

// Lacks reports whether any secret is not set.
func (set Secrets) Lacks() bool {
	return slices.ContainsFunc(set[:], func(values []string) bool { return len(values) == 0 })
}

// Stored returns the secrets with those that are not set taken from a store, if it has them.
func (set Secrets) Stored(merger *batch.Merger) (Secrets, error) {
	var queries []store.Query
	for s := range Secret(len(set)) {
		queries = append(queries, store.Query{Op: store.Get, Table: generated, ID: s.Variable()})
	}
	answers, _, err := merger.Read(catalog.Target, queries...)
	for s, answer := range answers {
		if len(set[s]) == 0 && answer.Value != "" {
			set[s] = []string{answer.Value}
		}
	}
	return set, err
}

// Generate gives a store each secret that is not set and that it lacks, and returns them all.
// With replace it renews those that the store has instead: one that it lacks is set for the server.
func (set Secrets) Generate(merger *batch.Merger, replace bool) (all Secrets, err error) {
	err = merger.Do(catalog.Target, func(tx *batch.Tx) error {
		all = set
		for s := range Secret(len(set)) {
			if len(set[s]) > 0 {
				continue
			}
			if stored := tx.Get(generated, s.Variable()) != ""; stored == replace {
				tx.Put(generated, s.Variable(), strings.ToLower(rand.Text()+rand.Text()[:14]))
			}
			all[s] = strings.Fields(tx.Get(generated, s.Variable()))
		}
		return nil
	})
	return all, err
}
