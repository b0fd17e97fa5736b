package sqlstore

import "github.com/rankcast/rankcast/rank/store"

// A page is a run of a table's cells, in the order of their IDs. A cell belongs
// in the first page that does not end before it, or else in the last.
type page struct {
	table  string
	lastID string
	cells  []byte // the table's kind, then each ID and value
}

// A pair is a cell of a known table.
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

// paginate shares sorted cells evenly among pages of at most about pageSize.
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

// merge appends to out the old cells as the changes leave them. Both are sorted.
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
