package ledger

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/store"
)

// An idempotency key remembers a request's id. It is 85 bits of a hash of the player and the id, and
// 32 bits of a hash of the request's content. The first 21 bits choose a record, which packs the
// remaining 12 bytes of many keys, so that at scale a key costs little more than those bytes.
//
// The records are grouped in sets. A set is a table that is dropped whole, between one and two
// retry windows after its keys were stored.
const (
	recordIDLen  = 3
	idHashLen    = 8
	packedKeyLen = idHashLen + 4

	// bySender ends the name of a set that hashes an id differently for a player's token and for an
	// API key. Sets without it, which release 0.1.0 wrote, use the API key's hash for both.
	bySender = "/s"

	// maxClockSkew is how far the clocks of two nodes may differ.
	maxClockSkew = time.Minute

	// dropDelay is about how long a set may still exist after it has expired.
	dropDelay = 2 * time.Minute

	newestSetID = "newest"
)

// ListIdempotencySets lists a shard's sets of idempotency keys. A shard has only a few.
var ListIdempotencySets = store.Query{Op: store.List, Table: store.Table{Name: board.IdempotencyPrefix}, Limit: 64}

// ImportedSet has the idempotency keys of imported rows. It never expires.
var ImportedSet = setName(math.MaxInt64)

func setName(expires int64) string {
	return board.IdempotencyPrefix + strconv.FormatInt(expires, 10) + bySender
}

// expiry returns when the idempotency keys that are stored at a time expire, in Unix seconds.
func expiry(at time.Time, window time.Duration) int64 {
	span := int64((window + time.Second - 1) / time.Second)
	return (at.Unix()/span + 2) * span
}

// A Request is a write that has an id, so that a client can safely retry it.
type Request struct {
	ID      string
	Content []byte // from Content

	// Own says that the request came with the player's token. Such ids are separate from those that
	// come with an API key, so a player cannot use up an id that a backend will send.
	Own bool

	// Imported says that it is a row of an import, whose id never expires.
	Imported bool

	// Shared says that the id belongs to the shard, and so is the same id whichever player the op is on.
	Shared bool

	// Kept says that the op goes on to Add a score with this ID or, if it is Shared, scores with this
	// Match. A board that keeps every score then remembers the id for as long as it has them.
	Kept bool
}

// Once records a request's id, and reports whether the player already sent it within the retry window or in an
// import. The caller should then change nothing. Once returns an error if the id came with different content.
func (p *PlayerTx) Once(r Request) (repeat bool, err error) {
	if r.Kept && p.Board.KeepsAll() {
		return p.onceKept(r)
	}
	window, owner := p.ledger.RetryWindow, p.ID
	if r.Shared {
		owner = "" // no player has this id
	}
	who, what := sha256.Sum256([]byte(owner+"\x00"+r.ID)), sha256.Sum256(r.Content)
	who[0] &= 0x1f
	record, content := string(who[:recordIDLen]), string(what[:packedKeyLen-idHashLen])
	apiKeyHash := string(who[recordIDLen:][:idHashLen])
	hash := apiKeyHash
	if r.Own {
		hash = string(who[recordIDLen+idHashLen:][:idHashLen])
	}

	current := setName(expiry(p.Now, window))
	sets, started := p.idempotencySets(current, window)
	for _, set := range sets {
		wanted := hash
		if !strings.HasSuffix(set, bySender) {
			wanted = apiKeyHash
		}
		known := findKey(p.Get(store.Table{Name: set}, record), wanted)
		if known != "" && known != content {
			return false, errIDConflict(r.ID)
		}
		repeat = repeat || known != ""
	}
	switch {
	case r.Imported: // a row that repeats a posted score must also outlast the retry window
		p.putKey(ImportedSet, record, hash, content)
	case !repeat:
		if p.putKey(current, record, hash, content); !started {
			p.Put(board.NewestIdempotencySet, newestSetID, current)
			p.Schedule(ExpiryTask, "", board.ExpiryOf(current))
		}
	}
	return repeat, nil
}

// findKey returns the content hash of the idempotency key in a record that has the given hash, or "".
func findKey(record, hash string) (content string) {
	for ; record != ""; record = record[packedKeyLen:] {
		if record[:idHashLen] == hash {
			return record[idHashLen:packedKeyLen]
		}
	}
	return ""
}

func (p *PlayerTx) putKey(set, record, hash, content string) {
	table := store.Table{Name: set}
	if keys := p.Get(table, record); findKey(keys, hash) == "" {
		p.Put(table, record, keys+hash+content)
	}
}

// idempotencySets returns every set that may hold a key, and whether the current set exists. It
// computes the names for this node's retry window without waiting for the listing, so that one read
// loads them all. Only a set that was created under another retry window costs a second read.
func (p *PlayerTx) idempotencySets(current string, window time.Duration) (sets []string, started bool) {
	sets = append(make([]string, 0, 8), ImportedSet)
	last := expiry(p.Now.Add(min(maxClockSkew, window)), window)
	for at := p.Now.Add(-window - min(dropDelay, window)); expiry(at, window) <= last; at = at.Add(window) {
		sets = append(sets, setName(expiry(at, window)))
	}

	newest := ListIdempotencySets
	newest.Reverse = true
	for _, set := range p.Ask(newest).Rows {
		if started = started || set.ID == current; !slices.Contains(sets, set.ID) {
			sets = append(sets, set.ID)
		}
	}

	// A commit does not check that a listing is still true, but it does check this cell. So the op
	// runs again if another node creates a set meanwhile.
	p.Get(board.NewestIdempotencySet, newestSetID)
	return sets, started
}

// Content encodes what a request asks for, so that Once can tell a retry from a different request with the same id.
func Content(text string, numbers ...int64) []byte {
	content := append([]byte(text), 0)
	for _, n := range numbers {
		content = binary.AppendVarint(content, n)
	}
	return content
}

// Content encodes a score for a Request. Amount is the score or the count that the client sent. A score
// with at most one tie-break and no status has the encoding of release 0.1.0, whose keys are still stored.
func (s *Points) Content(amount int64) []byte {
	if s.Rules != nil { // the id outlasts any change of decimals
		return new(EntryOf(s, s.Rules)).content()
	}
	content := Content(s.Event, amount, s.Tiebreak[0])
	if more := s.Tiebreak[1:]; s.Status != "" || slices.ContainsFunc(more, func(n int64) bool { return n != 0 }) {
		content = append(content, Content(s.Status, more...)...)
	}
	return content
}
