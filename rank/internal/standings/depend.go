package standings

import (
	"slices"

	"github.com/rankcast/rankcast/rank/internal/batch"
)

// DependOn says that a page's rows change only in commits that pass one of the names to Tx.ReportChange.
// A cached page then survives every other change to its table, and keeps its Total.
func (p *Page) DependOn(names ...string) {
	p.ReadSet.table, p.ReadSet.names = "", names
	clear(p.ReadSet.Sizes)
	p.ReadSet.Sizes[0] = p.Total
}

func (b *ReadSet) namedIn(note *batch.Note) bool { return slices.ContainsFunc(b.names, note.Changed) }
