package access

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// The errors about scoped keys.
const (
	CodeNoKey     rank.Code = "key_not_found"
	CodeKeyExists rank.Code = "key_exists"
)

// MaxKeys is the most scoped keys. Every node holds them all in memory.
const MaxKeys = 10_000

// keyPrefix starts every scoped key, so that people and secret scanners can tell one.
const keyPrefix = "rck_"

// The catalog's tables of scoped keys. All but the last have a cell under each key's name.
var (
	keyNames   = store.Table{Name: "keys/names", Kind: store.Plain}
	keyRecords = store.Table{Name: "keys/records"}
	keyUses    = store.Table{Name: "keys/used"}
	keyHeads   = store.Table{Name: "keys/head"}
)

const headID = "head"

// A keyHead changes whenever a key is made or withdrawn, so that nodes need to poll only this one record.
type keyHead struct {
	Version string `json:"version"`
	Count   int    `json:"count"`
}

// A KeySpec says what a scoped key may do, and on which boards.
type KeySpec struct {
	Name   string        `json:"name"`
	Boards rank.Patterns `json:"boards"`
	May    []string      `json:"may"`
}

// A KeyInfo describes a scoped key. Only the reply that makes a key has the Key itself.
type KeyInfo struct {
	KeySpec
	CreatedAt  time.Time  `json:"created_at"`
	LastUsedAt *time.Time `json:"last_used_at"`
	Key        string     `json:"key,omitzero"`
}

// A keyRecord is what is stored of a key. A plain hash is enough, as a key is 130 random bits.
type keyRecord struct {
	KeySpec
	ID        string            `json:"id"` // unlike the name, it is never used again
	Hash      [sha256.Size]byte `json:"hash"`
	CreatedAt time.Time         `json:"created_at"`
}

func (spec *KeySpec) check() error {
	if err := cmp.Or(rank.CheckName("name", spec.Name), spec.Boards.Check("boards")); err != nil {
		return err
	}
	if spec.Name == AdminName || spec.Name == WriteName {
		return rank.CodeInvalid.New("name cannot be %q, which the audit log uses for the %[1]s key", spec.Name)
	}
	_, err := parseMay(spec.May)
	return err
}

// Create makes a scoped key. It works at once on every node.
func (k *Keyring) Create(ctx context.Context, spec KeySpec) (*KeyInfo, error) {
	if err := spec.check(); err != nil {
		return nil, err
	}
	spec.May = withoutRepeats(spec.May)
	key := keyPrefix + strings.ToLower(rand.Text())
	record := keyRecord{spec, rand.Text()[:16], sha256.Sum256([]byte(key)), time.Now().UTC().Truncate(time.Second)}
	err := k.catalog.Update(ctx, func(tx *rank.Tx) error {
		taken, count := tx.Get(keyRecords, spec.Name) != "", changeKeys(tx, 1)
		tx.Put(keyRecords, spec.Name, encode(record))
		tx.Put(keyNames, spec.Name, store.IntKey(0))
		switch {
		case taken:
			return CodeKeyExists.New("there is a key %q already; choose another name, or withdraw that key first", spec.Name)
		case count > MaxKeys:
			return rank.CodeInvalid.New("there are %d keys, which is the limit; withdraw some", MaxKeys)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &KeyInfo{KeySpec: spec, CreatedAt: record.CreatedAt, Key: key}, nil
}

// Withdraw ends a scoped key, and the tokens that it made. Other nodes follow within Refresh.
func (k *Keyring) Withdraw(ctx context.Context, name string) error {
	if err := rank.CheckName("the key's name", name); err != nil {
		return err
	}
	err := k.catalog.For(store.Upkeep).Update(ctx, func(tx *rank.Tx) error { // even when the store is full
		changeKeys(tx, -1)
		tx.Put(keyNames, name, "")
		tx.Put(keyUses, name, "")
		if !tx.Put(keyRecords, name, "") {
			return CodeNoKey.New("there is no scoped key %q; it may have been withdrawn already", name)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return k.refresh(context.WithoutCancel(ctx))
}

// List returns the scoped keys, by name.
func (k *Keyring) List(ctx context.Context) (keys []KeyInfo, err error) {
	_ = k.saveUses(ctx) // the list is still of use without this node's last second
	err = eachKey(ctx, k.catalog, func(record keyRecord, lastUse *time.Time) {
		keys = append(keys, KeyInfo{KeySpec: record.KeySpec, CreatedAt: record.CreatedAt, LastUsedAt: lastUse})
	})
	return keys, err
}

// eachKey calls visit with each stored key, by name.
func eachKey(ctx context.Context, catalog rank.Shard, visit func(record keyRecord, lastUse *time.Time)) error {
	query := store.Query{Op: store.Range, Table: keyNames, Limit: 200, With: keyRecords.Name, Also: keyUses.Name}
	for {
		answers, _, err := catalog.ReadOrStale(ctx, query) // so that a node can start during an outage
		if err != nil {
			return err
		}
		for _, row := range answers[0].Rows {
			visit(decode[keyRecord](row.Record), decode[*time.Time](row.Extra))
			query.Key, query.ID = row.Key, row.ID
		}
		if len(answers[0].Rows) < query.Limit {
			return nil
		}
	}
}

// changeKeys adds to the stored number of keys, and returns the new number. It changes the keyHead, so every node reloads the keys.
func changeKeys(tx *rank.Tx, by int) int {
	head := keyHead{rand.Text(), decode[keyHead](tx.Get(keyHeads, headID)).Count + by}
	tx.Put(keyHeads, headID, encode(head))
	return head.Count
}

// withdrawAll ends every scoped key in an op, and reports whether there were any.
func withdrawAll(tx *rank.Tx) bool {
	count := decode[keyHead](tx.Get(keyHeads, headID)).Count
	if count == 0 {
		return false
	}
	changeKeys(tx, -count)
	for _, table := range []store.Table{keyNames, keyRecords, keyUses} {
		tx.Drop(table.Name)
	}
	return true
}

func withoutRepeats(words []string) (distinct []string) {
	for _, word := range words {
		if !slices.Contains(distinct, word) {
			distinct = append(distinct, word)
		}
	}
	return distinct
}

func encode(record any) string {
	text, _ := json.Marshal(record) // its text has been checked
	return string(text)
}

// decode returns the zero value for an empty record.
func decode[T any](record string) (value T) {
	if record != "" {
		_ = json.Unmarshal([]byte(record), &value) // encode wrote it
	}
	return value
}
