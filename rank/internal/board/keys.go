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
	Score, Tiebreak int64

	// At is when the player reached this score, in Unix nanoseconds. Its lowest bit is set if only
	// zeros were added, so that the time of any other score takes precedence.
	At int64
}

// NewAggregate returns the aggregate of a single score.
func (b *Board) NewAggregate(score, tiebreak int64, at time.Time) Aggregate {
	t := Aggregate{score, tiebreak, at.UnixNano() &^ 1}
	if b.Operator == Add && score == 0 && tiebreak == 0 {
		t.At |= 1
	}
	return t
}

// Merge combines two aggregates by the board's operator. Their order matters only for `latest`
// scores of the same instant, where the second wins.
func (b *Board) Merge(t, u Aggregate) Aggregate {
	switch b.Operator {
	case Add:
		return Aggregate{t.Score + u.Score, t.Tiebreak + u.Tiebreak, ReachedAt(t.At, u.At)}
	case Best:
		if cmp.Or(
			cmp.Compare(b.Order.signed(t.Score), b.Order.signed(u.Score)),
			cmp.Compare(b.Tiebreak.signed(t.Tiebreak), b.Tiebreak.signed(u.Tiebreak)),
			cmp.Compare(t.At, u.At),
		) <= 0 {
			return t
		}
	case Latest:
		if t.At > u.At {
			return t
		}
	}
	return u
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

// Key encodes an aggregate so that better ones sort first: the score, then the tie-break and the
// time if the board ranks by them.
func (b *Board) Key(t Aggregate) string {
	key := store.IntKey(b.Order.signed(t.Score))
	if b.Tiebreak != "" {
		key += store.IntKey(b.Tiebreak.signed(t.Tiebreak))
	}
	return b.appendTime(key, t.At)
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
	if b.Tiebreak != "" {
		t.Tiebreak = b.Tiebreak.signed(store.KeyInt(key[store.IntKeyLen:]))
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
func (w *Window) ScoreOf(key string, now time.Time) (score, tiebreak input.Number) {
	b := w.Board
	if w.Kind == Decaying {
		decayed := w.DecayRate.Units(b.ParseDecayKey(key), now) / math.Pow10(int(b.Decimals))
		return input.Number(strconv.FormatFloat(decayed+0, 'g', decayDigits, 64)), ""
	}
	t := b.ParseKey(key)
	if b.Tiebreak != "" {
		tiebreak = input.Number(strconv.FormatInt(t.Tiebreak, 10))
	}
	return b.Decimals.Format(t.Score), tiebreak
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
