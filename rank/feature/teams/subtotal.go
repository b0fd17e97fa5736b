package teams

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/tinylib/msgp/msgp"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/points"
)

// A wideSum is high × 2³² + low. It holds the sum of any number of members' scores, which an int64 would not.
type wideSum struct{ high, low int64 }

func (s *wideSum) add(n, sign int64) {
	s.high, s.low = s.high+sign*(n>>32), s.low+sign*(n&(1<<32-1))
}

// over returns the sum divided by n, rounded half away from zero, and held within the range of a score.
func (s *wideSum) over(n int) int64 {
	value := big.NewInt(s.high)
	value.Add(value.Lsh(value, 32), big.NewInt(s.low))
	if n > 1 {
		value.Add(value.Lsh(value, 1), big.NewInt(int64(value.Sign()*n)))
		value.Quo(value, big.NewInt(2*int64(n)))
	}
	if !value.IsInt64() {
		return int64(value.Sign()) * points.Max
	}
	return points.Clamp(value.Int64())
}

// sums are those of members' scores, and then of each of their tie-breaks.
type sums [1 + rank.MaxTiebreaks]wideSum

func (s *sums) add(row rank.Aggregate, sign int64) {
	s[0].add(row.Score, sign)
	for i, n := range row.Tiebreak {
		s[1+i].add(n, sign)
	}
}

// A subtotal is all that a team's row needs of its visible members in one shard. It names no player.
type subtotal struct {
	members int

	// version differs after every change, so an op that has got the subtotal commits only if no member has changed since.
	version uint64

	// If all members count, their sums, and the latest of their times on a board that breaks ties by time.
	sums   sums
	latest int64

	// If only the best count, the keys of their rows, in order.
	best []string
}

func parseSubtotal(record string) (s subtotal) {
	// record omits what is zero at the end, and a read past the end gives zero.
	data := []byte(record)
	s.members, data, _ = msgp.ReadIntBytes(data)
	s.version, data, _ = msgp.ReadUint64Bytes(data)
	s.latest, data, _ = msgp.ReadInt64Bytes(data)
	keys, data, _ := msgp.ReadArrayHeaderBytes(data)
	for range keys {
		var key []byte
		key, data, _ = msgp.ReadStringZC(data)
		s.best = append(s.best, record[len(record)-len(data)-len(key):][:len(key)])
	}
	for i := 0; len(data) > 0; i++ {
		s.sums[i].high, data, _ = msgp.ReadInt64Bytes(data)
		s.sums[i].low, data, _ = msgp.ReadInt64Bytes(data)
	}
	return s
}

func (s *subtotal) record() string {
	data := msgp.AppendInt64(msgp.AppendUint64(msgp.AppendInt(make([]byte, 0, 64), s.members), s.version), s.latest)
	data = msgp.AppendArrayHeader(data, uint32(len(s.best)))
	for _, key := range s.best {
		data = msgp.AppendString(data, key)
	}
	used := s.sums[:]
	for len(used) > 0 && used[len(used)-1] == (wideSum{}) {
		used = used[:len(used)-1]
	}
	for _, sum := range used {
		data = msgp.AppendInt64(msgp.AppendInt64(data, sum.high), sum.low)
	}
	return string(data)
}

// total combines a team's subtotals. It returns the key of the team's row, which is empty if it has no members.
func (r *rule) total(b *rank.Board, subtotals ...subtotal) (key string, members int) {
	var all sums
	var best []string
	var row rank.Aggregate
	for i := range subtotals {
		s := &subtotals[i]
		members, best, row.At = members+s.members, append(best, s.best...), max(row.At, s.latest)
		for j, sum := range s.sums {
			all[j] = wideSum{all[j].high + sum.high, all[j].low + sum.low}
		}
	}
	if members <= 0 {
		return "", 0
	}
	slices.Sort(best)
	for _, key := range best[:min(len(best), r.best())] {
		member := b.ParseKey(key)
		all.add(member, +1)
		row.At = max(row.At, member.At)
	}
	divisor := 1
	if r.Operator == average {
		divisor = min(members, cmp.Or(r.best(), members))
	}
	row.Score = all[0].over(divisor)
	for i := range b.Tiebreak {
		row.Tiebreak[i] = all[1+i].over(1)
	}
	return b.Key(row), members
}
