package archive

import "errors"

var errOvertaken = errors.New("the shard was destroyed, or a later fold took over")

// claim takes the turn to fold a shard, if no fold has moved since it was seen.
func (t txn) claim(shard shardState) error {
	return held(t.exec(`UPDATE rankcast_shards SET fold_turn = fold_turn + 1 WHERE id = $1 AND fold_turn = $2 AND folded = $3`,
		shard.id, shard.turn, shard.folded))
}

// hold checks that the turn has not passed, and keeps it until the transaction ends.
func (t txn) hold(shard shardState) error { return t.resize(shard, 0) }

// resize accounts for pages that were added or removed.
func (t txn) resize(shard shardState, by int) error {
	return held(t.exec(`UPDATE rankcast_shards SET page_bytes = page_bytes + $1 WHERE id = $2 AND fold_turn = $3`, by, shard.id, shard.turn))
}

func held(changed bool, err error) error {
	if err == nil && !changed {
		return errOvertaken
	}
	return err
}

// pages calls row with each page of a shard.
func (t txn) pages(shard shardState, row func(page) error) error {
	var p page
	return t.each([]any{&p.table, &p.lastID, &p.cells}, func() error { return row(p) },
		`SELECT table_name, last_id, cells FROM rankcast_pages WHERE shard = $1 ORDER BY table_name, last_id`, shard.id)
}

// takePageFrom removes and returns a table's first page that does not end before id.
func (t txn) takePageFrom(shard shardState, table, id string) (page, bool, error) {
	return t.takePage(`AND last_id >= $3 ORDER BY last_id`, shard, table, []byte(id))
}

// takeLastPage removes and returns a table's last page.
func (t txn) takeLastPage(shard shardState, table string) (page, bool, error) {
	return t.takePage(`ORDER BY last_id DESC`, shard, table)
}

func (t txn) takePage(which string, shard shardState, table string, args ...any) (page, bool, error) {
	p := page{table: table}
	found, err := t.first([]any{&p.lastID, &p.cells},
		`SELECT last_id, cells FROM rankcast_pages WHERE shard = $1 AND table_name = $2 `+which+` LIMIT 1`,
		append([]any{shard.id, []byte(table)}, args...)...)
	if found {
		_, err = t.exec(`DELETE FROM rankcast_pages WHERE shard = $1 AND table_name = $2 AND last_id = $3`, shard.id, []byte(table), []byte(p.lastID))
	}
	return p, found, err
}

func (t txn) addPage(shard shardState, p page) error {
	_, err := t.exec(`INSERT INTO rankcast_pages (shard, table_name, last_id, cells) VALUES ($1, $2, $3, $4)`,
		shard.id, []byte(p.table), []byte(p.lastID), p.cells)
	return err
}

// retire removes a span of entries that the pages now hold, and all before it.
func (t txn) retire(shard shardState, s span) error {
	_, err := t.exec(`UPDATE rankcast_shards SET folded = $1, journal_bytes = journal_bytes - $2 WHERE id = $3`, s.last, s.bytes, shard.id)
	if err == nil {
		_, err = t.exec(`DELETE FROM rankcast_journal WHERE shard = $1 AND version <= $2`, shard.id, s.last)
	}
	return err
}

// clear removes some of what a destroyed shard left, and tells whether to go on.
func (t txn) clear(shard shardState, rows int) (more bool, err error) {
	for _, query := range []string{
		`DELETE FROM rankcast_pages WHERE (shard, table_name, last_id) IN
			(SELECT shard, table_name, last_id FROM rankcast_pages WHERE shard = $1 LIMIT $2)`,
		`DELETE FROM rankcast_journal WHERE (shard, version) IN
			(SELECT shard, version FROM rankcast_journal WHERE shard = $1 LIMIT $2)`,
	} {
		if more, err = t.exec(query, shard.id, rows); more || err != nil {
			return more, err
		}
	}
	_, err = t.exec(`DELETE FROM rankcast_shards WHERE id = $1`, shard.id)
	return false, err
}
