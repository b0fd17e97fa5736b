package sqlstore

import "testing"

func TestADamagedDatabaseNeverChangesRedis(t *testing.T) {
	t.Parallel()
	// Redis is right, and only the damage makes it look wrong.
	for _, damage := range []string{`hash = 'x'`, `version = version + 1`} {
		for name, prepare := range map[string]func(*node){
			"with the last batch unconfirmed": func(*node) {},
			"with every batch confirmed":      (*node).tick,
			"after a checkpoint":              func(n *node) { n.NoError(n.db.maintain(n.tb.Context(), tiny, true)) },
		} {
			t.Run(damage+" "+name, func(t *testing.T) {
				t.Parallel()
				n := newDeployment(t).node()
				n.commit(change("ann", 0, 1))
				n.commit(change("bob", 0, 2))
				prepare(n)
				n.exec(`UPDATE rankcast_shards SET ` + damage)
				n.ErrorIs(n.Repair(t.Context()), errDamaged)
				n.redisHolds(map[string]int64{"ann": 1, "bob": 2})
			})
		}
	}
}

func TestARebuildVerifiesTheDatabaseBeforeItClearsRedis(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]string{
		"a damaged page":   `UPDATE rankcast_pages SET checked_cells = substr(checked_cells, 2)`,
		"a missing page":   `DELETE FROM rankcast_pages`,
		"a damaged entry":  `UPDATE rankcast_journal SET seq = 7`,
		"a missing entry":  `DELETE FROM rankcast_journal`,
		"a head of no rev": `UPDATE rankcast_shards SET rev = 0`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newDeployment(t)
			n := p.node()
			n.limits.rebuildLease = 0 // do not wait for a rebuild that failed
			n.commit(change("ann", 0, 1))
			n.tick()
			p.do("save")
			n.commit(change("bob", 0, 2))
			n.NoError(n.db.maintain(t.Context(), tiny, true)) // deletes the entries that a replay would need
			n.commit(change("cy", 0, 3))
			p.redis.Restart()

			restore := n.snapshot()
			n.exec(damage)
			n.ErrorIs(n.Repair(t.Context()), errDamaged)
			n.redisHolds(map[string]int64{"ann": 1})
			_, _, err := n.size()
			n.Error(err, "Redis is behind, so it must not be served")
			p.do("flushall")
			n.ErrorIs(n.Repair(t.Context()), errDamaged)
			_, _, err = n.size()
			n.ErrorIs(err, errDamaged)

			restore()
			n.holds(map[string]int64{"ann": 1, "bob": 2, "cy": 3})
		})
	}
}
