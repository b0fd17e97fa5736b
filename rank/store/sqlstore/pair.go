package sqlstore

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
)

var (
	errOtherOwner = errors.New("this Redis belongs to another database: give the --database that its other nodes have. " +
		"If that one is lost, stop them all, run DEL rankcast:database in Redis, and start with an empty database, which takes in what Redis has")
	errOtherData = errors.New("both the database and Redis have data, and it is not the same: give an empty database, " +
		"which takes in what Redis has, or an empty Redis, which is filled from the database")
)

// pair ties the database and the index to each other, and refuses an index whose
// data a repair would wrongly destroy. No other node of the database is pairing meanwhile.
func (a *Archive) pair(ctx context.Context) error {
	var s site
	var live []shardState
	err := a.db.read(ctx, func(t *Tx) (err error) {
		if s, err = t.site(); err == nil {
			live, err = t.liveShards()
		}
		return err
	})
	if err != nil {
		return err
	}
	if s.id == "" {
		s = site{id: rand.Text(), adopting: len(live) == 0}
	}
	a.site = s.id

	owner, err := a.index.Owner(ctx, "")
	if err == nil && owner == "" {
		owner, err = a.claim(ctx, s, live)
	}
	switch {
	case err != nil:
		return err
	case owner != "" && owner != s.id:
		return errOtherOwner
	case s.adopting:
		return a.adoptAll(ctx, live)
	}
	return nil
}

// claim takes an index that has no owner, and returns the owner if another got there first.
func (a *Archive) claim(ctx context.Context, s site, live []shardState) (owner string, err error) {
	if !s.adopting {
		names, err := a.index.Shards(ctx)
		if err != nil {
			return "", err
		}
		states, err := a.index.States(ctx, names)
		if err != nil {
			return "", err
		}
		if len(names) > 0 && !slices.ContainsFunc(live, func(ours shardState) bool { return states[ours.name].Incarnation == ours.id }) {
			return "", errOtherData
		}
	}
	if err := a.db.Write(ctx, func(t *Tx) error { return t.setSite(s) }); err != nil {
		return "", err
	}
	return a.index.Owner(ctx, s.id)
}
