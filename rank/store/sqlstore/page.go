package sqlstore

import "github.com/rankcast/rankcast/rank/store"

// A page holds consecutive cells of a table, sorted by ID. A cell belongs in the first page whose
// lastID is not below the cell's ID, or else in the last page.
type page struct {
	table  string
	lastID string
	cells  []byte // the table's kind, then each ID and value
}

// A pair is a cell without its table.
type pair struct{ id, value string }

func (p pair) size() int { return len(p.id) + len(p.value) + 2 }

func sizeOf(pairs []pair) (size int) {
	for _, p := range pairs {
		size += p.size()
	}
	return size
}

// fitting returns how many of the pairs it takes to reach size, or all of them.
func fitting(pairs []pair, size int) int {
	for i, p := range pairs {
		if size -= p.size(); size <= 0 {
			return i + 1
		}
	}
	return len(pairs)
}

// decode appends the page's cells to pairs. The zero page has none.
func (p page) decode(pairs []pair) (store.Table, []pair, error) {
	if p.lastID == "" {
		return store.Table{}, pairs, nil
	}
	d := decoder{rest: string(p.cells)}
	table := d.table(p.table)
	for d.more() {
		pairs = append(pairs, pair{id: d.text(), value: d.text()})
	}
	return table, pairs, d.err
}

// paginate splits sorted cells evenly into pages of at most about pageSize.
func paginate(table store.Table, pairs []pair, pageSize int) (pages []page) {
	total := sizeOf(pairs)
	share := total/(total/pageSize+1) + 1
	for len(pairs) > 0 {
		n := fitting(pairs, share)
		cells := appendKind(make([]byte, 0, share+share/8), table)
		for _, p := range pairs[:n] {
			cells = appendText(appendText(cells, p.id), p.value)
		}
		pages = append(pages, page{table: table.Name, lastID: pairs[n-1].id, cells: cells})
		pairs = pairs[n:]
	}
	return pages
}

// merge applies changes to the old cells, and appends the result to out. Both inputs are sorted.
func merge(out, old, changes []pair) []pair {
	for _, change := range changes {
		for len(old) > 0 && old[0].id < change.id {
			out, old = append(out, old[0]), old[1:]
		}
		if len(old) > 0 && old[0].id == change.id {
			old = old[1:]
		}
		if change.value != "" {
			out = append(out, change)
		}
	}
	return append(out, old...)
}
