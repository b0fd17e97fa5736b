package transfer

import (
	"context"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
	"github.com/rankcast/rankcast/rank/store"
)

// A manifest says that a file has passed its check, and how it was read.
type manifest struct {
	Hash      string        `json:"hash"`
	Reading   sheet.Options `json:"reading"`
	Rows      int           `json:"rows"`
	StartedAt time.Time     `json:"started_at"`
}

// place is the manifest's key in the listing: the unfinished come first, then the newest.
func (m *manifest) place(finished bool) string {
	if finished {
		return store.IntKey(-m.StartedAt.UnixMilli())
	}
	return store.IntKey(-m.StartedAt.UnixMilli() - 1<<50)
}

// begin checks the file and puts its manifest, unless an earlier call has: the
// rows that it applied would then be held against the file.
func (j *job) begin(ctx context.Context) (resumed bool, err error) {
	record, err := j.readManifest(ctx)
	if err != nil {
		return false, err
	}
	if record == "" {
		if refusal := j.admit(ctx); refusal == nil {
			record, err = j.putManifest(ctx)
		} else if record, _ = j.readManifest(ctx); record == "" { // another node may have begun meanwhile
			return false, refusal
		}
	}
	if err != nil || record == "" {
		return false, err
	}
	return true, j.adopt(decode[manifest](record))
}

func (j *job) readManifest(ctx context.Context) (record string, err error) {
	err = j.with(ctx, func(b *rank.Board) error {
		answers, _, err := j.host.Shard(b, 0).ReadOrStale(ctx, store.Query{Op: store.Get, Table: manifests, ID: j.ID})
		if err == nil {
			record = answers[0].Value
		}
		return err
	})
	return record, err
}

// putManifest returns the record of any other that got there first.
func (j *job) putManifest(ctx context.Context) (other string, err error) {
	j.StartedAt = j.host.Now().UTC().Truncate(time.Millisecond)
	err = j.editFirstShard(ctx, func(tx *rank.Tx) {
		if other = tx.Get(manifests, j.ID); other == "" {
			tx.Put(manifests, j.ID, encode(j.manifest))
			tx.Put(listing, j.ID, j.place(false))
			tx.Put(digests, j.digest.id(), j.ID)
		}
	})
	return other, err
}

// adopt goes on from an earlier call, reading the file as that did.
func (j *job) adopt(m manifest) error {
	if m.Hash != j.Hash {
		return rank.CodeIDConflict.New("import %.64q was of other rows; give this one an id of its own to add them as well, or use mode=replace", j.ID)
	}
	if given := encode(j.Options); given != "{}" && given != encode(m.Reading) {
		return rank.CodeIDConflict.New("this file was already imported, in whole or in part, with the options %s; send it with those, or use mode=replace", encode(m.Reading))
	}
	j.manifest = m
	return nil
}

// finish moves the import among the finished ones in the listing.
func (j *job) finish(ctx context.Context) (Status, error) {
	if err := j.editFirstShard(ctx, func(tx *rank.Tx) { tx.Put(listing, j.ID, j.place(true)) }); err != nil {
		return Status{}, err
	}
	shards, err := j.progress(ctx)
	status := newStatus(j.ID, &j.manifest, shards)
	if err == nil && !status.Finished {
		err = errRolledBack
	}
	return status, err
}

func (j *job) editFirstShard(ctx context.Context, edit func(*rank.Tx)) error {
	return j.with(ctx, func(b *rank.Board) error {
		return j.host.Shard(b, 0).Update(ctx, func(tx *rank.Tx) error {
			edit(tx)
			return nil
		})
	})
}
