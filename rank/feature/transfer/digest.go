package transfer

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"
	"github.com/tinylib/msgp/msgp"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
	"github.com/rankcast/rankcast/rank/store"
)

// digests has, in the first shard, the id of the last import with each digest.
var digests = rank.FeatureTable(store.Table{Name: "import/digest"})

// A digest is a hash of the scores in a file that does not depend on their order or format.
type digest struct {
	sum    uint64
	buffer []byte
}

func (d *digest) add(row *sheet.Row, numbers *rowNumbers) {
	b := d.buffer[:0]
	for _, text := range [...]string{row.Player, row.Event, row.ID} {
		b = msgp.AppendString(b, text)
	}
	for _, n := range [...]float64{numbers.score, numbers.count, numbers.tiebreaks[0]} {
		b = msgp.AppendFloat64(b, n)
	}
	if more := [rank.MaxTiebreaks - 1]float64(numbers.tiebreaks[1:]); more != [len(more)]float64{} || row.Status != "" { // the digests of release 0.1.0 lack these
		b = fmt.Append(b, more, row.Status)
	}
	if row.At != nil {
		b = msgp.AppendInt64(b, row.At.Unix())
	}
	if len(row.Segments) > 0 {
		for _, segment := range slices.Sorted(slices.Values(row.Segments)) {
			b = msgp.AppendString(b, segment)
		}
	}
	if row.Team != "" {
		b = msgp.AppendString(msgp.AppendNil(b), row.Team) // the nil tells it from a segment
	}
	d.sum, d.buffer = d.sum+xxhash.Sum64(b), b
}

func (d *digest) id() string { return strconv.FormatUint(d.sum, 16) }

// rowNumbers are a row's numbers as floats, with 0 for those that it lacks.
type rowNumbers struct {
	score, count float64
	tiebreaks    [rank.MaxTiebreaks]float64
}

func approximateRow(row *sheet.Row) rowNumbers {
	numbers := rowNumbers{score: approximate(row.Score), count: approximate(row.Count)}
	for i, n := range row.Tiebreak.Items() {
		if i < len(numbers.tiebreaks) { // validate refuses the row if it has more
			numbers.tiebreaks[i] = approximate(n)
		}
	}
	return numbers
}

func approximate(n rank.Number) float64 {
	if n == "" {
		return 0
	}
	value, _ := strconv.ParseFloat(string(n), 64) // validate refuses the row if this is out of range
	return value
}
