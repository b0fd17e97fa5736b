package archive

import (
	"bytes"
	"context"
	"encoding/binary"

	"github.com/rankcast/rankcast/rank/wait"
)

// In this file a page is one of SQLite's own: see https://www.sqlite.org/fileformat2.html#b_tree_pages.

// scrubbablePages bounds the files in which only a b-tree page can start with a
// b-tree's type. Overflow pages and the free list start with a page's number.
const scrubbablePages = 2 << 24

// scrubStep is how many pages a transaction looks at, in about a millisecond.
const scrubStep = 128

// scrub zeroes the unused middle of each b-tree page, in short transactions. When
// SQLite shares rows out among pages it leaves copies there, which secure_delete misses.
func (db *database) scrub(ctx context.Context, l limits) (err error) {
	more := db.dialect == SQLite
	for first, rest := 1, wait.Pace(ctx, l.rest); more && err == nil; first += scrubStep {
		var cleaned map[int][]byte
		look := func(t txn) (err error) {
			cleaned, more, err = t.cleanPages(first)
			return err
		}
		// Few pages need it, so commits wait only for a second look at those.
		if err = db.read(ctx, look); err == nil && len(cleaned) > 0 {
			err = db.write(ctx, func(t txn) error {
				err := look(t)
				for number, content := range cleaned {
					if err == nil {
						_, err = t.exec(`UPDATE sqlite_dbpage SET data = $1 WHERE pgno = $2`, content, number)
					}
				}
				return err
			})
		}
		rest()
	}
	return err
}

// cleanPages returns, by number, what those of a step's pages that have stray bytes should hold.
func (t txn) cleanPages(first int) (cleaned map[int][]byte, more bool, err error) {
	// The pointer maps of auto_vacuum, which only a user's own file can have, look like b-tree pages too.
	var pages, number int
	safe, err := t.first([]any{&pages}, `SELECT page_count FROM pragma_page_count, pragma_auto_vacuum
		WHERE page_count < $1 AND auto_vacuum = 0`, scrubbablePages)
	if !safe {
		return nil, false, err
	}
	var content []byte
	cleaned, last := map[int][]byte{}, first+scrubStep-1
	err = t.each([]any{&number, &content}, func() error {
		if gap := unusedMiddle(content); bytes.Count(gap, []byte{0}) < len(gap) {
			clear(gap)
			cleaned[number] = content
		}
		return nil
	}, `WITH RECURSIVE numbers (n) AS (SELECT $1 UNION ALL SELECT n + 1 FROM numbers WHERE n < $2)
		SELECT pgno, data FROM numbers CROSS JOIN sqlite_dbpage ON pgno = n WHERE substr(data, 1, 1) IN (x'02', x'05', x'0a', x'0d')`, first, last)
	return cleaned, last < pages, err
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
