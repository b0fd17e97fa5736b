package sqlstore

import "fmt"

// checksumLayout is the first layout that has checksums.
const checksumLayout = 3

// migrationBatch is how many rows addChecksums holds in memory, and replaces with one statement.
const migrationBatch = 50

// addChecksums is the part of the migration to checksumLayout that SQL cannot do.
// It keeps every size and position, so damage that those reveal is still found afterwards.
func (t *Tx) addChecksums() error {
	shards, err := t.liveShards()
	if err != nil {
		return err
	}
	for _, shard := range shards {
		totals, err := t.addPageChecksums(shard)
		if err == nil {
			err = t.addEntryChecksums(shard)
		}
		if err != nil {
			return fmt.Errorf("shard %s: %w", shard.name, err)
		}
		t.setChecksums(shard, totals)
	}
	return t.err
}

func (t *Tx) addPageChecksums(shard shardRow) (totals pageTotals, err error) {
	const after = `shard = $1 AND (table_name, last_id) > ($2, $3) `
	for from := (page{}); ; {
		var pages []page
		err := t.pageRows("checked_cells", func(p page) error {
			totals.add(p, 1)
			pages = append(pages, p)
			return nil
		}, after+`ORDER BY table_name, last_id LIMIT $4`, shard.id, []byte(from.table), []byte(from.lastID), migrationBatch)
		if err != nil || len(pages) == 0 {
			return totals, err
		}
		to := pages[len(pages)-1]
		t.Exec(`DELETE FROM rankcast_pages WHERE `+after+`AND (table_name, last_id) <= ($4, $5)`,
			shard.id, []byte(from.table), []byte(from.lastID), []byte(to.table), []byte(to.lastID))
		t.addPages(shard, pages...)
		from = to
	}
}

func (t *Tx) addEntryChecksums(shard shardRow) error {
	for last := uint64(0); ; {
		var rows [][]any
		from := last
		err := t.entryRows("checked_effect", func(e entry) error {
			last = e.head.Position.Version
			rows = append(rows, e.values(shard.id, shard.name))
			return nil
		}, `shard = $1 AND version > $2 ORDER BY version LIMIT $3`, shard.id, from, migrationBatch)
		if err != nil || len(rows) == 0 {
			return err
		}
		t.Exec(`DELETE FROM rankcast_journal WHERE shard = $1 AND version > $2 AND version <= $3`, shard.id, from, last)
		t.insertRows(entryColumns, rows)
	}
}
