package standings

import (
	"slices"
	"strings"
	"unsafe"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/store"
)

// Compact returns a copy of a page for a caller who keeps it, and the bytes that the copy takes.
// A page as it was read may share memory with the rows that the read skipped.
func (p *Page) Compact() (_ *Page, bytes int) {
	own := func(text string) string {
		bytes += len(text) + 16 // the allocator rounds short strings up to 16 bytes
		return strings.Clone(text)
	}
	page, readSet := *p, *p.ReadSet
	page.ReadSet, page.Entries, page.Next = &readSet, slices.Clone(p.Entries), own(p.Next)
	readSet.rows, readSet.table, readSet.nextKey = slices.Clone(readSet.rows), own(readSet.table), own(readSet.nextKey)
	for i := range page.Entries {
		e := &page.Entries[i]
		e.Player, e.Name, e.Meta = own(e.Player), own(e.Name), slices.Clone(e.Meta)
		bytes += int(unsafe.Sizeof(*e)) + len(e.Score) + len(e.Tiebreak) + cap(e.Meta) + len(e.Status) + cap(e.Details)
	}
	for i := range readSet.rows {
		row := &readSet.rows[i]
		row.ID, row.Key, row.Record = own(row.ID), own(row.Key), own(row.Record)
		if row.Extra != "" {
			row.Extra = own(row.Extra)
		}
		bytes += int(unsafe.Sizeof(*row))
	}
	return &page, bytes + int(unsafe.Sizeof(page)+unsafe.Sizeof(readSet))
}

// StaysShowable is Survives for a stale page. Such a page may show old scores. But it must not be shown once a
// batch has changed how one of its players looks, or has removed a row that may be on it.
func (b *ReadSet) StaysShowable(notice *store.Notice, note *batch.Note, size int) (newSize int, showable bool) {
	newSize, changed := notice.Sizes[b.table]
	if !changed {
		newSize = size
	}
	removed := newSize < size && (b.nextKey == "" || note.Reaches(b.table, b.nextKey))
	shown := func(row ranked) bool { return slices.Contains(note.Invalidated, row.ID) }
	return newSize, !removed && !slices.ContainsFunc(b.rows, shown)
}
