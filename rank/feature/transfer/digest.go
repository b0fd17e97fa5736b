package transfer

import (
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"
	"github.com/tinylib/msgp/msgp"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
	"github.com/rankcast/rankcast/rank/internal/points"
	"github.com/rankcast/rankcast/rank/store"
)

// digests has, in the first shard, the id of the last import with each digest.
var digests = rank.FeatureTable(store.Table{Name: "import/digest"})

// A digest is a hash of the scores in a file that does not depend on their order or format.
type digest struct {
	sum    uint64
	buffer []byte
}

func (d *digest) add(row *sheet.Row, score, count, tiebreak float64) {
	b := d.buffer[:0]
	for _, text := range [...]string{row.Player, row.Event, row.ID} {
		b = msgp.AppendString(b, text)
	}
	for _, n := range [...]float64{score, count, tiebreak} {
		b = msgp.AppendFloat64(b, n)
	}
	if row.At != nil {
		b = msgp.AppendInt64(b, row.At.Unix())
	}
	if len(row.Segments) > 0 {
		for _, segment := range slices.Sorted(slices.Values(row.Segments)) {
			b = msgp.AppendString(b, segment)
		}
	}
	d.sum, d.buffer = d.sum+xxhash.Sum64(b), b
}

func (d *digest) id() string { return strconv.FormatUint(d.sum, 16) }

// approximate returns a number, or the seconds of a time, as a float. It returns 0 for an empty one.
func approximate(n rank.Number) float64 {
	if n == "" {
		return 0
	}
	if points.IsText(n) {
		n, _ = points.Seconds("score", n) // prepare refuses the row if this is not a time
	}
	value, _ := strconv.ParseFloat(string(n), 64) // prepare refuses the row if this is not a number
	return value
}
