package archive

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank/store"
)

// A shardState is what the database knows of one life of a shard.
type shardState struct {
	id           int64
	name         store.Shard // empty once destroyed
	head         store.Head
	folded       uint64
	turn         int64
	journalBytes int
	pageBytes    int
	expiring     uint64
	expires      int64
}

func (s shardState) bytes() int { return s.pageBytes + s.journalBytes }

func namesOf(states []shardState) (names []store.Shard) {
	for _, state := range states {
		names = append(names, state.name)
	}
	return names
}

func newLife() int64 { return 1 + rand.Int64N(math.MaxInt64) }

func (t txn) liveShards() ([]shardState, error) { return t.shards(`name IS NOT NULL`) }

// shard returns the zero state if there is no such shard.
func (t txn) shard(name store.Shard) (shardState, error) {
	states, err := t.shardsNamed([]store.Shard{name})
	if len(states) == 0 {
		return shardState{}, err
	}
	return states[0], err
}

// shardsNamed returns those that exist of some shards, which are at least one.
func (t txn) shardsNamed(names []store.Shard) ([]shardState, error) {
	marks, args := make([]string, len(names)), make([]any, len(names))
	for i, name := range names {
		marks[i], args[i] = "$"+strconv.Itoa(i+1), string(name)
	}
	return t.shards(`name IN (`+strings.Join(marks, ",")+`)`, args...)
}

func (t txn) shardsAfter(name store.Shard, limit int) ([]shardState, error) {
	return t.shards(`name > $1 ORDER BY name LIMIT $2`, string(name), limit)
}

// untidyShards returns those that are destroyed, have entries that have expired
// or need an expiry, or have at least so much to fold.
func (t txn) untidyShards(journalBytes int, now time.Time) ([]shardState, error) {
	return t.shards(`name IS NULL OR journal_bytes >= $1 OR expires BETWEEN 1 AND $2 OR (expires = 0 AND folded > expiring)`, journalBytes, now.Unix())
}

func (t txn) shards(where string, args ...any) (states []shardState, err error) {
	var s shardState
	var rev int64
	at := &s.head.Position
	err = t.each([]any{&s.id, &s.name, &at.Version, &at.Hash, &rev, &s.folded, &s.turn, &s.journalBytes, &s.pageBytes, &s.expiring, &s.expires}, func() error {
		s.head.Rev = uint64(rev)
		states = append(states, s)
		return nil
	}, `SELECT id, COALESCE(name, ''), version, hash, rev, folded, fold_turn, journal_bytes, page_bytes, expiring, expires
		FROM rankcast_shards WHERE `+where, args...)
	return states, err
}

// setFoldedHead says that a shard's pages hold it up to a head.
func (t txn) setFoldedHead(life int64, head store.Head) error {
	_, err := t.exec(`UPDATE rankcast_shards SET version = $1, folded = $1, hash = $2, rev = $3 WHERE id = $4`,
		head.Position.Version, head.Position.Hash, int64(head.Rev), life)
	return err
}

// addShard makes a shard whose pages and entries are about to be added as they are.
func (t txn) addShard(s shardState) error {
	_, err := t.exec(`INSERT INTO rankcast_shards (id, name, version, hash, rev, folded, journal_bytes, page_bytes)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		s.id, string(s.name), s.head.Position.Version, s.head.Position.Hash, int64(s.head.Rev), s.folded, s.journalBytes, s.pageBytes)
	return err
}
