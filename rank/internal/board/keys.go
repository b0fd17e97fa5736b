package board

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/internal/window"
	"github.com/rankcast/rankcast/rank/store"
)

// An Aggregate is one score, or several scores combined by the board's operator.
type Aggregate struct {
	Score    int64
	Tiebreak TiebreakUnits

	// At is when the player reached this score, in Unix nanoseconds. Its lowest bit is set if only
	// zeros were added, so that the time of any other score takes precedence.
	At int64
}

// NewAggregate returns the aggregate of a single score.
func (b *Board) NewAggregate(score int64, tiebreak TiebreakUnits, at time.Time) Aggregate {
	t := Aggregate{score, tiebreak, at.UnixNano() &^ 1}
	if b.Operator == Add && score == 0 && tiebreak == (TiebreakUnits{}) {
		t.At |= 1
	}
	return t
}

// Merge combines two aggregates by the board's operator. Their order matters only for `latest`
// scores of the same instant, where the second wins.
func (b *Board) Merge(t, u Aggregate) Aggregate {
	switch {
	case !b.PicksOne():
		b.AddTo(&t, &u)
	case b.Displaces(&u, &t):
		return u
	}
	return t
}

// AddTo adds an aggregate to a total. It works in place, as a sliding window calls it for every bucket.
func (b *Board) AddTo(total, u *Aggregate) {
	total.Score, total.At = total.Score+u.Score, ReachedAt(total.At, u.At)
	for i := range b.Tiebreak {
		total.Tiebreak[i] += u.Tiebreak[i]
	}
}

// PicksOne reports whether a row is one of the player's scores, as it is with `best` and `latest`.
func (s *Settings) PicksOne() bool { return s.Operator == Best || s.Operator == Latest }

// Displaces reports whether a score takes the place of an older one, on a board that PicksOne.
func (b *Board) Displaces(score, old *Aggregate) bool {
	if b.Operator == Latest {
		return score.At >= old.At
	}
	return b.Compare(score, old) < 0
}

// Compare is negative if t is the better: by score, then by each tie-break, and then by being the earlier.
func (b *Board) Compare(t, u *Aggregate) int {
	order := cmp.Compare(b.Order.signed(t.Score), b.Order.signed(u.Score))
	for i := 0; order == 0 && i < len(b.Tiebreak); i++ {
		order = cmp.Compare(b.Tiebreak[i].Order.signed(t.Tiebreak[i]), b.Tiebreak[i].Order.signed(u.Tiebreak[i]))
	}
	return cmp.Or(order, cmp.Compare(t.At, u.At))
}

// ReachedAt returns the At of the sum of two aggregates, given the At of each.
func ReachedAt(t, u int64) int64 {
	switch {
	case t&1 == 0 && u&1 == 0:
		return max(t, u)
	case t&1 == 0:
		return t
	case u&1 == 0:
		return u
	default:
		return min(t, u)
	}
}

// signed negates a number if high numbers come first, so that the best sorts first. It is its own inverse.
func (o Order) signed(n int64) int64 {
	if o == Desc {
		return -n
	}
	return n
}

// Key encodes an aggregate so that better ones sort first: the score, then the tie-breaks and the
// time if the board ranks by them.
func (b *Board) Key(t Aggregate) string {
	key := append(make([]byte, 0, (2+MaxTiebreaks)*store.IntKeyLen), store.IntKey(b.Order.signed(t.Score))...)
	for i := range b.Tiebreak {
		key = append(key, store.IntKey(b.Tiebreak[i].Order.signed(t.Tiebreak[i]))...)
	}
	return b.appendTime(string(key), t.At)
}

func (b *Board) appendTime(key string, at int64) string {
	if b.Ties == First {
		key += store.IntKey(at)
	}
	return key
}

// ParseKey is the inverse of Key. Fields that the key does not hold are zero.
func (b *Board) ParseKey(key string) Aggregate {
	t := Aggregate{Score: b.Order.signed(store.KeyInt(key)), At: b.KeyTime(key)}
	for i := range b.Tiebreak {
		t.Tiebreak[i] = b.Tiebreak[i].Order.signed(store.KeyInt(key[(1+i)*store.IntKeyLen:]))
	}
	return t
}

// KeyTime returns the At in a row's key, in any kind of window, or 0 if the board does not break ties by time.
func (b *Board) KeyTime(key string) int64 {
	if b.Ties != First {
		return 0
	}
	return store.KeyInt(key[len(key)-store.IntKeyLen:])
}

// DecayKey is Key for a decaying window.
func (b *Board) DecayKey(value window.EpochScore, at int64) string {
	return b.appendTime(b.signedEpochScore(value).Key(), at)
}

// ParseDecayKey is the inverse of DecayKey.
func (b *Board) ParseDecayKey(key string) window.EpochScore {
	return b.signedEpochScore(window.ParseEpochScore(key))
}

func (b *Board) signedEpochScore(value window.EpochScore) window.EpochScore {
	if b.Order == Desc {
		return value.Neg()
	}
	return value
}

// decayDigits is how many significant digits of a decayed score are accurate.
const decayDigits = 12

// ScoreOf returns the score and tie-break in a row's key, formatted as clients get them.
func (w *Window) ScoreOf(key string, now time.Time) (score input.Number, tiebreak input.Numbers) {
	b := w.Board
	if w.Kind == Decaying {
		decayed := w.DecayRate.Units(b.ParseDecayKey(key), now) / math.Pow10(int(b.Decimals))
		return input.Number(strconv.FormatFloat(decayed+0, 'g', decayDigits, 64)), ""
	}
	t := b.ParseKey(key)
	return b.Decimals.Format(t.Score), b.Tiebreak.Format(t.Tiebreak)
}

// Bound turns a filter on scores, at most n or at least n, into a limit on keys. worst reports
// whether the key is the last that passes the filter, rather than the first.
func (w *Window) Bound(field string, n input.Number, atMost bool, now time.Time) (key string, worst bool, err error) {
	b := w.Board
	units, err := b.Decimals.Bound(field, n, atMost)
	if err != nil {
		return "", false, err
	}
	key = store.IntKey(b.Order.signed(units))
	if w.Kind == Decaying {
		exact, _ := strconv.ParseFloat(string(n), 64) // Bound has checked it
		exact = max(-1e300, min(exact*math.Pow10(int(b.Decimals)), 1e300))
		key = b.signedEpochScore(w.DecayRate.AtEpoch(exact, now)).Key()
	}
	padding := "\x00"
	if worst = atMost == (b.Order == Asc); worst {
		padding = "\xff"
	}
	return key + strings.Repeat(padding, w.keyLen()-len(key)), worst, nil
}

// IsKey reports whether some bytes could be the key of a row in the window.
func (w *Window) IsKey(key string) bool {
	if len(key) != w.keyLen() {
		return false
	}
	return w.rows.Kind == store.Keyed || store.KeyInt(key) >= -store.MaxPlain && store.KeyInt(key) <= store.MaxPlain
}
