package ledger

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strconv"
	"time"

	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/fault"
	"github.com/rankcast/rankcast/rank/store"
)

// A guard is 85 bits of a hash of the player and id, and 32 of a hash of what
// was posted. The first 21 choose a record, which holds the rest of many
// guards, so that at scale each costs little more than its 12 bytes.
const (
	guardRecordLen = 3
	guardHashLen   = 8
	guardLen       = guardHashLen + 4

	// skew is how far the clocks of two nodes may differ.
	skew = time.Minute
)

// GuardSets lists a shard's sets of guards. There are a few.
var GuardSets = store.Query{Op: store.List, Table: store.Table{Name: board.GuardPrefix}, Limit: 64}

// guardSet names the set for the guards of a time: it is dropped whole, between
// one and two windows later.
func guardSet(at time.Time, window time.Duration) string {
	span := int64((window + time.Second - 1) / time.Second)
	return board.GuardPrefix + strconv.FormatInt((at.Unix()/span+2)*span, 10)
}

// Once reports whether the player has posted this id within the retry window,
// and remembers that they now have. It refuses an id that came with other content.
func (p *Player) Once(id string, content []byte, window time.Duration) (repeat bool, err error) {
	who, what := sha256.Sum256([]byte(p.ID+"\x00"+id)), sha256.Sum256(content)
	who[0] &= 0x1f
	record := string(who[:guardRecordLen])
	guard := string(who[guardRecordLen:][:guardHashLen]) + string(what[:guardLen-guardHashLen])

	// Besides the sets that exist, look in any that another node may be starting.
	current := guardSet(p.Now, window)
	sets := append(make([]string, 0, 8), current, guardSet(p.Now.Add(-min(skew, window)), window), guardSet(p.Now.Add(min(skew, window)), window))
	for _, set := range p.Ask(GuardSets).Rows {
		sets = append(sets, set.ID)
	}
	slices.Sort(sets)
	for _, set := range slices.Compact(sets) {
		for guards := p.Get(store.Table{Name: set}, record); guards != ""; guards = guards[guardLen:] {
			if guards[:guardLen] == guard {
				return true, nil
			}
			if guards[:guardHashLen] == guard[:guardHashLen] {
				return false, fault.IDConflict.New("id %.64q was already used for another score of this player; give each score its own", id)
			}
		}
	}
	table := store.Table{Name: current}
	p.Put(table, record, p.Get(table, record)+guard)
	return false, nil
}

// Content packs the numbers by which Once tells two posts apart.
func Content(text string, numbers ...int64) []byte {
	content := append([]byte(text), 0)
	for _, n := range numbers {
		content = binary.AppendVarint(content, n)
	}
	return content
}
