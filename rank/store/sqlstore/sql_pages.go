package sqlstore

// key encodes all that the checksum covers besides the cells.
func (p page) key() []byte { return appendText(appendText(nil, p.table), p.lastID) }

// pageTotals sum up a shard's pages. The shard's row keeps them, to detect a page that is missing or out of date.
type pageTotals struct {
	bytes int
	sum   int64 // of their checksums
}

// add adds a page to the totals, or subtracts it if sign is -1.
func (s *pageTotals) add(p page, sign int) {
	s.bytes += sign * len(p.cells)
	s.sum += int64(sign) * int64(checksum(p.key(), p.cells))
}

// pageRows calls row with the pages that a query finds, unverified: each has the value of column as its cells.
func (t *Tx) pageRows(column string, row func(page) error, where string, args ...any) error {
	var p page
	return t.each([]any{&p.table, &p.lastID, &p.cells}, func() error { return row(p) },
		`SELECT table_name, last_id, `+column+` FROM rankcast_pages WHERE `+where, args...)
}

// verifiedPages is like pageRows, but checks each page and strips its checksum.
func (t *Tx) verifiedPages(shard shardRow, row func(page) error, where string, args ...any) error {
	return t.pageRows(shard.column("cells"), func(p page) error {
		var ok bool
		if p.cells, ok = shard.verified(p.key(), p.cells); !ok {
			return damaged("a page of table %q fails its checksum", p.table)
		}
		return row(p)
	}, where, args...)
}

// pages calls row with each page of a shard. It fails if a page is damaged or missing.
func (t *Tx) pages(shard shardRow, row func(page) error) error {
	var found pageTotals
	err := t.verifiedPages(shard, func(p page) error {
		found.add(p, 1)
		return row(p)
	}, `shard = $1 ORDER BY table_name, last_id`, shard.id)
	if err != nil {
		return err
	}
	if found.bytes != shard.pageBytes {
		return damaged("its pages have %d bytes, and should have %d", found.bytes, shard.pageBytes)
	}
	return t.verifyColumn(shard, "page_sum", found.sum, "its pages are not those that were written")
}

// removePageFrom removes and returns a table's first page whose lastID is not below id.
func (t *Tx) removePageFrom(shard shardRow, table, id string) (page, bool, error) {
	return t.removePage(`AND last_id >= $3 ORDER BY last_id`, shard, table, []byte(id))
}

// removeLastPage removes and returns a table's last page.
func (t *Tx) removeLastPage(shard shardRow, table string) (page, bool, error) {
	return t.removePage(`ORDER BY last_id DESC`, shard, table)
}

func (t *Tx) removePage(which string, shard shardRow, table string, args ...any) (p page, found bool, err error) {
	err = t.verifiedPages(shard, func(row page) error {
		p, found = row, true
		return nil
	}, `shard = $1 AND table_name = $2 `+which+` LIMIT 1`, append([]any{shard.id, []byte(table)}, args...)...)
	if found && err == nil {
		_, err = t.exec(`DELETE FROM rankcast_pages WHERE shard = $1 AND table_name = $2 AND last_id = $3`, shard.id, []byte(table), []byte(p.lastID))
	}
	return p, found, err
}

// addPages inserts pages. The caller must update the totals in the shard's row.
func (t *Tx) addPages(shard shardRow, pages ...page) {
	var rows [][]any
	for _, p := range pages {
		rows = append(rows, []any{shard.id, []byte(p.table), []byte(p.lastID), withChecksum(p.key(), p.cells)})
	}
	t.insertRows(`rankcast_pages (shard, table_name, last_id, checked_cells)`, rows)
}
