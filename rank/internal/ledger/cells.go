package ledger

import (
	"encoding/binary"
	"math"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/points"
	"github.com/rankcast/rankcast/rank/internal/window"
	"github.com/rankcast/rankcast/rank/store"
)

// load reads a fold from the player's cells.
func (f *Fold) load() {
	p, slot, b := f.p, f.slot, f.p.Board
	if slot.Kind == board.Sliding {
		f.buckets = p.appendBuckets(f.buckets, slot)
		return
	}
	if p.hasTallies() {
		f.tally = p.tally(slot)
	}
	switch {
	case slot.Kind == board.Carried:
		if own := p.Get(slot.Parts(), p.ID); own != "" {
			f.total, f.has = b.ParseKey(own), true
		}
	case slot.Kind == board.Decaying:
		if key := p.Row(slot); key != "" {
			f.decayed, f.total.At, f.has = b.ParseDecayKey(key), b.KeyTime(key), true
		}
	case b.CountsScores():
		if all := parseAggregates(b, p.Get(slot.Parts(), p.ID)); len(all) > 0 {
			f.total, f.best, f.has = all[0], all[1:], true
		}
	default:
		f.total, f.has = p.aggregate(slot)
	}
}

// store writes a fold to the player's cells. It refuses a total that is out of range.
func (f *Fold) store() error {
	p, slot := f.p, f.slot
	switch slot.Kind {
	case board.Summed:
		p.sum(slot)
		return nil
	case board.Sliding:
		return p.setBuckets(slot, f.buckets)
	case board.Carried:
		return f.storeCarried()
	case board.Decaying:
		return f.storeDecaying()
	}
	if err := f.checkTotal(); err != nil {
		return err
	}
	f.storeParts()

	var key string
	if f.has {
		key = p.Board.Key(f.row())
	}
	switch t := &f.tally; {
	case f.has && t.Played >= p.Board.MinScores: // no further score can leave the player unranked
		t.UnrankedKey, t.Status, t.StatusAt = "", "", 0
	case f.has:
		t.UnrankedKey, key = key, ""
	case t.Status != "":
		t.UnrankedKey = p.Board.NoScoreKey()
	}
	p.setTally(slot, &f.tally, p.setRow(slot, key))
	p.updateSums(slot)
	return nil
}

func (f *Fold) checkTotal() error {
	for _, sum := range f.slot.Sums {
		if _, fits := window.Weigh([]window.Factor{sum.TotalWeight}, []int64{f.total.Score}); !fits {
			return f.p.Board.Decimals.OutOfRange("the player's total, were it the same in each period of window " + sum.Name + ",")
		}
	}
	return f.p.fits(&f.total)
}

func (p *PlayerTx) fits(t *board.Aggregate) error {
	if !points.Fits(t.Score) {
		return p.Board.Decimals.OutOfRange("the player's total score")
	}
	return p.Board.Tiebreak.CheckTotals(&t.Tiebreak)
}

// keepsDates reports whether a board must store each row's time in Parts, because it needs the time and its keys omit it.
func keepsDates(b *board.Board) bool { return b.Operator == board.Latest && b.Ties != board.First }

// storeParts stores what the next step in an all-time or fixed window needs, and the row's key does not tell.
func (f *Fold) storeParts() {
	var record []byte
	switch b := f.p.Board; {
	case !b.CountsScores() && !keepsDates(b):
		return
	case f.has && b.CountsScores():
		record = appendAggregates(b, appendAggregates(b, record, f.total), f.best...)
	case f.has:
		record = []byte(store.IntKey(f.total.At))
	}
	f.p.Put(f.slot.Parts(), f.p.ID, string(record))
}

func (f *Fold) storeDecaying() error {
	p, key := f.p, ""
	if f.has {
		// The margin allows for rounding, so that the largest valid score is accepted.
		if math.Abs(f.slot.DecayRate.Units(f.decayed, p.Now)) > points.Max*(1+1e-12) {
			return p.Board.Decimals.OutOfRange("the player's total score")
		}
		key = p.Board.DecayKey(f.decayed, f.total.At)
	}
	p.setTally(f.slot, &f.tally, p.setRow(f.slot, key))
	return nil
}

// aggregate returns the player's ranked row in a slot. It is not for a decaying window, or a board that CountsScores.
func (p *PlayerTx) aggregate(slot board.Slot) (t board.Aggregate, has bool) {
	key := p.Row(slot)
	if key == "" {
		return t, false
	}
	if t = p.Board.ParseKey(key); keepsDates(p.Board) {
		if date := p.Get(slot.Parts(), p.ID); date != "" {
			t.At = store.KeyInt(date)
		}
	}
	return t, true
}

// Units returns the player's score in a slot of an all-time or fixed window, even if they are hidden or short of min_scores.
func (p *PlayerTx) Units(slot board.Slot) (units int64, has bool) {
	f := Fold{p: p, slot: slot}
	f.load()
	return f.row().Score, f.has
}

func appendAggregates(b *board.Board, record []byte, all ...board.Aggregate) []byte {
	for _, t := range all {
		record = binary.AppendVarint(binary.AppendVarint(record, t.Score), t.At)
		for i := range b.Tiebreak {
			record = binary.AppendVarint(record, t.Tiebreak[i])
		}
	}
	return record
}

func parseAggregates(b *board.Board, record string) (all []board.Aggregate) {
	for data := reader(record); data != ""; {
		t := board.Aggregate{Score: data.varint(), At: data.varint()}
		for i := range b.Tiebreak {
			t.Tiebreak[i] = data.varint()
		}
		all = append(all, t)
	}
	return all
}
