package standings

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/input"
)

// A Followed is where a player stood when Follow read it. It keeps keys and
// not scores, so it can give a decaying window's scores as of any time.
type Followed struct {
	ReadAt time.Time

	slot     board.Slot
	row      ranked // its Record is the player's name
	aheadKey string
	near     []ranked
}

// Follow reads where some players stand, for a caller who keeps the results. If asked, it also
// reads the score of the next place up, and so many rows on each side.
func (r *Reader) Follow(ctx context.Context, slot board.Slot, players []string, withAhead bool, around int) ([]Followed, error) {
	t := r.begin(ctx, slot, r.now())
	placements, err := t.placements(players, false)
	ahead := make([]string, len(players))
	if err == nil && withAhead {
		ahead, err = t.keysAhead(placements)
	}
	if err == nil {
		err = t.addUnranked(placements)
	}
	rows := make([]ranked, len(placements))
	for i, p := range placements {
		rows[i] = p.ranked
	}
	if err == nil {
		err = t.addProfiles(rows)
	}
	if err != nil {
		return nil, err
	}
	followed := make([]Followed, len(players))
	if around > 0 {
		err = batch.Each(len(players), func(i int) error { // the batcher merges these reads
			if rows[i].Key == "" || rows[i].rank == 0 {
				return nil
			}
			got, err := r.begin(ctx, slot, t.now).findPlayer(players[i], around)
			rows[i].Key, rows[i].Extra, rows[i].rank = got.Key, got.Extra, got.rank
			for _, row := range got.near {
				followed[i].near = append(followed[i].near, row.clone())
			}
			return err
		})
	}
	now := r.now() // no earlier than any score that was read
	for i, row := range rows {
		f := &followed[i]
		if row.Record = board.ParseProfile(row.Record).Name; row.Key == "" {
			row.rank, row.Extra, ahead[i] = 0, "", ""
		}
		f.ReadAt, f.slot, f.row, f.aheadKey = now, slot, row.clone(), strings.Clone(ahead[i])
	}
	return followed, err
}

// clone returns a row that shares no memory with the store's reply.
func (r ranked) clone() ranked {
	r.ID, r.Key, r.Record, r.Extra = strings.Clone(r.ID), strings.Clone(r.Key), strings.Clone(r.Record), strings.Clone(r.Extra)
	return r
}

// Same reports whether two results differ in no more than the decay of their scores.
func (f *Followed) Same(other *Followed) bool {
	return f.row == other.row && f.aheadKey == other.aheadKey && slices.Equal(f.near, other.near) && f.slot.Kind == other.slot.Kind &&
		f.slot.Board.Decimals == other.slot.Board.Decimals
}

// IsVisible reports whether the table shows the player, ranked or unranked.
func (f *Followed) IsVisible() bool { return f.row.Key != "" }

// Entry returns the player's row, without meta. If they are not visible, its Rank and Score are 0.
func (f *Followed) Entry(at time.Time) Entry {
	if !f.IsVisible() {
		return Entry{Player: f.row.ID, Score: "0", Profile: board.Profile{Name: f.row.Record}}
	}
	return f.row.entry(f.slot, at)
}

// Ahead returns the score of the next place up, or "" if there is none.
func (f *Followed) Ahead(at time.Time) (score input.Number) {
	if f.aheadKey != "" {
		score, _ = f.slot.ScoreOf(f.aheadKey, at)
	}
	return score
}

// Around returns the rows around the player, with their own. It is never nil.
func (f *Followed) Around(at time.Time) []Entry {
	entries := make([]Entry, len(f.near))
	for i, row := range f.near {
		entries[i] = row.entry(f.slot, at)
	}
	return entries
}

// DecayedTo returns a copy of a decaying window's page, with its scores as of another time.
func (p *Page) DecayedTo(at time.Time) *Page {
	page := *p
	page.Entries = slices.Clone(p.Entries)
	for i, row := range p.ReadSet.rows {
		page.Entries[i].Score, _ = p.ReadSet.Slot.ScoreOf(row.Key, at)
	}
	page.AsOf = at.UTC()
	return &page
}
