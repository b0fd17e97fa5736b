package sqlstore

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
)

var (
	errOtherOwner = errors.New("this Redis belongs to another database: give the --database that its other nodes have, " +
		"or another --redis-prefix for another installation. " +
		"If the database is lost, stop them all, run DEL rankcast:database in Redis (with your --redis-prefix for rankcast), " +
		"and start with an empty database, which takes in what Redis has")
	errOtherData = errors.New("both the database and Redis have data, and it is not the same: give an empty database, " +
		"which takes in what Redis has, or an empty Redis, which is filled from the database")
)

// linkIndex makes the database the owner of the index. It refuses an index with unrelated data, which
// a repair would destroy. The caller holds the set-up lock.
func (s *Store) linkIndex(ctx context.Context) error {
	var id identity
	var live []shardRow
	err := s.db.read(ctx, func(t *Tx) (err error) {
		if id, err = t.identity(); err == nil {
			live, err = t.liveShards()
		}
		return err
	})
	if err != nil {
		return err
	}
	if id.id == "" {
		id = identity{id: rand.Text(), importing: len(live) == 0}
	}
	s.databaseID = id.id

	owner, err := s.index.Owner(ctx, "")
	if err == nil && owner == "" {
		owner, err = s.claimIndex(ctx, id, live)
	}
	switch {
	case err != nil:
		return err
	case owner != "" && owner != id.id:
		return errOtherOwner
	case id.importing:
		return s.importAll(ctx, live)
	}
	return nil
}

// claimIndex claims an index that has no owner. If another database was quicker, it returns that one's id.
func (s *Store) claimIndex(ctx context.Context, id identity, live []shardRow) (owner string, err error) {
	if !id.importing {
		names, err := s.index.Shards(ctx)
		if err != nil {
			return "", err
		}
		states, err := s.index.States(ctx, names)
		if err != nil {
			return "", err
		}
		if len(names) > 0 && !slices.ContainsFunc(live, func(ours shardRow) bool { return states[ours.name].Incarnation == ours.id }) {
			return "", errOtherData
		}
	}
	if err := s.db.Write(ctx, func(t *Tx) error { return t.setIdentity(id) }); err != nil {
		return "", err
	}
	return s.index.Owner(ctx, id.id)
}
