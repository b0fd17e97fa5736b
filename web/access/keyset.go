package access

import (
	"context"
	"crypto/sha256"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// usePrecision is how far a key's stored last use may lag. A key in constant use costs each node one write in this time.
const usePrecision = time.Minute

// A keySet is a node's copy of the scoped keys. Its maps never change.
type keySet struct {
	head   string // the record of the keyHead, as it was before the keys were read
	byHash map[[sha256.Size]byte]*scopedKey
	byID   map[string]*scopedKey
}

// A scopedKey is the same value in every keySet that has it.
type scopedKey struct {
	caller  Caller
	used    atomic.Bool  // since the last saveUses
	savedAt atomic.Int64 // when this node last stored a use, in Unix seconds
}

// noteUse is on every request's path, so it reads no clock, and seldom writes to memory that the cores share.
func (key *scopedKey) noteUse() {
	if !key.used.Load() {
		key.used.Store(true)
	}
}

// loadKeys returns the keys as they are now. That is the old set, which may be nil, if none has changed.
func loadKeys(ctx context.Context, catalog rank.Shard, old *keySet) (*keySet, error) {
	answers, at, err := catalog.ReadOrStale(ctx, store.Query{Op: store.Get, Table: keyHeads, ID: headID})
	// A stale copy of the store may have a key that this node knows to be withdrawn.
	if err != nil || old != nil && (at.Stale || old.head == answers[0].Value) {
		return old, err
	}
	set := &keySet{answers[0].Value, map[[sha256.Size]byte]*scopedKey{}, map[string]*scopedKey{}}
	err = eachKey(ctx, catalog, func(record keyRecord, _ *time.Time) {
		key := old.find(record.ID)
		if key == nil {
			may, _ := parseMay(record.May) // Create checked it
			key = &scopedKey{caller: Caller{May: may, Key: record.Name, Grant: Grant{Boards: record.Boards, KeyID: record.ID}}}
		}
		set.byHash[record.Hash], set.byID[record.ID] = key, key
	})
	return set, err
}

func (set *keySet) find(id string) *scopedKey {
	if set == nil {
		return nil
	}
	return set.byID[id]
}

// lacksAnyOf reports whether a key of an earlier set has been withdrawn.
func (set *keySet) lacksAnyOf(earlier *keySet) bool {
	if set == earlier {
		return false
	}
	for id := range earlier.byID {
		if set.byID[id] == nil {
			return true
		}
	}
	return false
}

// saveUses stores the present time as the last use of the keys that were used since its last call.
func (k *Keyring) saveUses(ctx context.Context) error {
	const keysAtOnce = 100
	var due []*scopedKey
	now := time.Now().UTC().Truncate(time.Second)
	for _, key := range k.ring.Load().keys.byID {
		if key.used.Load() && key.used.Swap(false) && now.Sub(time.Unix(key.savedAt.Load(), 0)) >= usePrecision {
			due = append(due, key)
		}
	}
	for keys := range slices.Chunk(due, keysAtOnce) {
		err := k.catalog.For(store.Upkeep).Update(ctx, func(tx *rank.Tx) error {
			for _, key := range keys {
				if name := key.caller.Key; decode[keyRecord](tx.Get(keyRecords, name)).ID == key.caller.KeyID {
					tx.Put(keyUses, name, encode(now))
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		for _, key := range keys {
			key.savedAt.Store(now.Unix())
		}
	}
	return nil
}
