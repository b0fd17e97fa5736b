package archive

import (
	"bytes"
	"context"
	"encoding/binary"
)

// In this file a page is one of SQLite's own: see https://www.sqlite.org/fileformat2.html#b_tree_pages.

// scrubbablePages bounds the files in which only a b-tree page can start with a
// b-tree's type. Overflow pages and the free list start with a page's number.
const scrubbablePages = 2 << 24

// scrub zeroes the unused middle of each b-tree page, in short transactions. When
// SQLite shares rows out among pages it leaves copies there, which secure_delete misses.
func (db *database) scrub(ctx context.Context, l limits) error {
	if db.dialect != SQLite {
		return nil
	}
	next := 1
	return db.until(ctx, l, func(t txn) (more bool, err error) {
		// The pointer maps of auto_vacuum, which only a user's own file can have, look like b-tree pages too.
		var pages, size int
		safe, err := t.first([]any{&pages, &size}, `SELECT page_count, page_size FROM pragma_page_count, pragma_page_size, pragma_auto_vacuum
			WHERE page_count < $1 AND auto_vacuum = 0`, scrubbablePages)
		if !safe {
			return false, err
		}
		first := next
		next += 1 + 4*l.step/size // reading costs less than rewriting, and few pages need that
		return next <= pages, t.scrub(first, next-1)
	})
}

func (t txn) scrub(first, last int) error {
	var number int
	var content []byte
	cleaned := map[int][]byte{}
	err := t.each([]any{&number, &content}, func() error {
		if gap := unusedMiddle(content); bytes.Count(gap, []byte{0}) < len(gap) {
			clear(gap)
			cleaned[number] = content
		}
		return nil
	}, `WITH RECURSIVE numbers (n) AS (SELECT $1 UNION ALL SELECT n + 1 FROM numbers WHERE n < $2)
		SELECT pgno, data FROM numbers CROSS JOIN sqlite_dbpage ON pgno = n WHERE substr(data, 1, 1) IN (x'02', x'05', x'0a', x'0d')`, first, last)
	for number, content := range cleaned {
		if err == nil {
			_, err = t.exec(`UPDATE sqlite_dbpage SET data = $1 WHERE pgno = $2`, content, number)
		}
	}
	return err
}

// unusedMiddle returns what lies between a b-tree page's pointers to its cells and those cells.
func unusedMiddle(content []byte) []byte {
	const leafFlag, leafHeader, branchHeader = 0x08, 8, 12
	header := branchHeader
	if content[0]&leafFlag != 0 {
		header = leafHeader
	}
	from := header + 2*int(binary.BigEndian.Uint16(content[3:]))
	to := int(binary.BigEndian.Uint16(content[5:])-1) + 1 // 0 stands for 65,536
	if from > to || to > len(content) {
		return nil
	}
	return content[from:to]
}
