package archive

import (
	"errors"
	"time"
)

var errOvertaken = errors.New("the shard was destroyed, or a later fold took over")

// claim takes the turn to fold a shard, if no fold has moved since it was seen
// and none has a lease. The lease only spares work: the turn keeps the pages safe.
func (t txn) claim(shard shardState, lease time.Duration) error {
	now := time.Now()
	return orOvertaken(t.exec(`UPDATE rankcast_shards SET fold_turn = fold_turn + 1, fold_until = $1
		WHERE id = $2 AND fold_turn = $3 AND folded = $4 AND (fold_until <= $5 OR fold_until > $6)`,
		now.Add(lease).Unix(), shard.id, shard.turn, shard.folded, now.Unix(), now.Add(2*lease).Unix()))
}

// hold checks that the turn has not passed, and keeps it until the transaction ends.
// It renews the lease, and accounts for the bytes by which the pages grew.
func (t txn) hold(shard shardState, lease time.Duration, growth int) error {
	return orOvertaken(t.exec(`UPDATE rankcast_shards SET fold_until = $1, page_bytes = page_bytes + $2 WHERE id = $3 AND fold_turn = $4`,
		time.Now().Add(lease).Unix(), growth, shard.id, shard.turn))
}

// orOvertaken fails a statement that changed no row.
func orOvertaken(changed bool, err error) error {
	if err == nil && !changed {
		return errOvertaken
	}
	return err
}

// pages calls row with each page of a shard. It finds fault with any that is missing.
func (t txn) pages(shard shardState, row func(page) error) error {
	var p page
	size := 0
	err := t.each([]any{&p.table, &p.lastID, &p.cells}, func() error {
		size += len(p.cells)
		return row(p)
	}, `SELECT table_name, last_id, cells FROM rankcast_pages WHERE shard = $1 ORDER BY table_name, last_id`, shard.id)
	if err == nil && size != shard.pageBytes {
		return errDamaged
	}
	return err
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

// retire ends a fold whose entries the pages now hold, if the turn has not passed.
func (t txn) retire(shard shardState, s span) error {
	return orOvertaken(t.exec(`UPDATE rankcast_shards SET folded = $1, journal_bytes = journal_bytes - $2, fold_until = 0
		WHERE id = $3 AND fold_turn = $4`, s.last, s.bytes, shard.id, shard.turn))
}

// setExpiry has the entries that are folded now expire at a time, if the last
// expiry is still the given shard's, whose entries are gone.
func (t txn) setExpiry(shard shardState, at time.Time) error {
	_, err := t.exec(`UPDATE rankcast_shards SET expires = CASE WHEN folded > expiring THEN CAST($1 AS BIGINT) ELSE 0 END, expiring = folded
		WHERE id = $2 AND expiring = $3 AND expires = $4`, at.Unix(), shard.id, shard.expiring, shard.expires)
	return err
}

// expire removes some of the oldest entries that have expired, and tells whether there were any.
func (t txn) expire(shard shardState, rows int) (bool, error) {
	return t.exec(`DELETE FROM rankcast_journal WHERE shard = $1 AND version <= $2
		AND version < (SELECT MIN(version) FROM rankcast_journal WHERE shard = $1) + $3`, shard.id, shard.expiring, rows)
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
