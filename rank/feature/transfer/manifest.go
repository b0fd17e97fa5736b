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
	Hash        string        `json:"hash"`
	ReadOptions sheet.Options `json:"reading"`
	Rows        int           `json:"rows"`
	StartedAt   time.Time     `json:"started_at"`

	Source     string        `json:"filename,omitzero"`
	SentBy     string        `json:"key,omitzero"`
	Players    int           `json:"players,omitzero"`
	NewPlayers int           `json:"new_players,omitzero"`
	Skipped    sheet.Skipped `json:"skipped,omitzero"`
	Placement  uint64        `json:"placement,omitzero"` // from resolveNames
	Digest     string        `json:"digest,omitzero"`
	Tag        string        `json:"tag,omitzero"` // of its scores, if that is not its id
	Replaced   *StruckImport `json:"replaced,omitzero"`
	Backup     bool          `json:"backup,omitzero"`
}

// listKey returns the import's key in importList: unfinished imports come first, and then the newest.
func (m *manifest) listKey(finished bool) string {
	if finished {
		return store.IntKey(-m.StartedAt.UnixMilli())
	}
	return store.IntKey(-m.StartedAt.UnixMilli() - 1<<50)
}

// begin checks the file and saves its manifest, or resumes from the manifest of an earlier call. A resumed file is
// not checked again, because the rows that were already applied could make the check fail.
func (im *importer) begin(ctx context.Context) (resumed bool, err error) {
	record, err := im.readManifest(ctx)
	if err != nil {
		return false, err
	}
	if record == "" {
		if refusal := im.checkNew(ctx); refusal == nil {
			record, err = im.putManifest(ctx)
		} else if record, _ = im.readManifest(ctx); record == "" { // another node may have begun meanwhile
			return false, refusal
		}
	}
	if err != nil || record == "" {
		return false, err
	}
	return true, im.resume(ctx, decode[manifest](record))
}

// readManifest returns the record that an earlier call saved under the import's id, unless that is the import to replace.
func (im *importer) readManifest(ctx context.Context) (record string, err error) {
	err = im.with(ctx, func(b *rank.Board) error {
		answers, _, err := im.host.Shard(b, 0).ReadOrStale(ctx, store.Query{Op: store.Get, Table: manifests, ID: im.ID})
		if err == nil && (im.Replaces != im.ID || im.isSameCall(decode[manifest](answers[0].Value))) {
			record = answers[0].Value
		}
		return err
	})
	return record, err
}

// putManifest saves the manifest, unless another call has saved one with this id. Then it returns that record.
func (im *importer) putManifest(ctx context.Context) (other string, err error) {
	im.StartedAt = im.host.Now().UTC().Truncate(time.Millisecond)
	if im.Preview {
		return "", nil
	}
	tagIsTaken, err := im.hasRestoredScores(ctx)
	if err != nil {
		return "", err
	}
	spareTag := newTag(im.ID)
	err = im.editFirstShard(ctx, func(tx *rank.Tx) (err error) {
		if other = tx.Get(manifests, im.ID); other != "" && (im.old == nil || other != im.old.record) {
			return nil
		}
		if other, im.Tag = "", ""; im.old != nil {
			err = im.forget(tx, im.old)
		}
		if tx.Get(progressTable, im.ID) != "" || tagIsTaken {
			im.Tag = spareTag
		}
		tx.Put(manifests, im.ID, encode(im.manifest))
		tx.Put(importList, im.ID, im.listKey(false))
		if im.Digest != "" {
			tx.Put(digests, im.Digest, im.ID)
		}
		return err
	})
	im.old = nil
	return other, err
}

// isSameCall reports whether a manifest is of this file, read in this way, in place of the same import.
func (im *importer) isSameCall(m manifest) bool {
	return m.Hash == im.Hash && encode(m.ReadOptions) == encode(im.Options) && m.Replaced != nil && m.Replaced.ID == im.Replaces
}

// resume takes over the manifest of an earlier call, so that the file is read with the same options.
func (im *importer) resume(ctx context.Context, m manifest) error {
	if m.Hash != im.Hash {
		return offerToAdd(rank.CodeIDConflict.New("import %.64q was of other rows; give this one an id of its own to add them as well, or use mode=replace", im.ID))
	}
	if given := encode(im.Options); given != "{}" && given != encode(m.ReadOptions) {
		return offerToAdd(rank.CodeIDConflict.New(
			"this file was already imported, in whole or in part, with the options %s; send it with those, or give id=NAME to count it once more, or use mode=replace", encode(m.ReadOptions)))
	}
	if im.Replaces != "" && (m.Replaced == nil || m.Replaced.ID != im.Replaces) {
		return rank.CodeIDConflict.New("this file was already imported, as %.64q, and not in place of %.64q; strike the one that should not count", im.ID, im.Replaces)
	}
	im.manifest, im.old = m, nil
	return im.open(ctx)
}

// resumeNames finds the players of a resumed file again. It refuses if one is now in another shard, whose progress would skip or repeat rows.
func (im *importer) resumeNames(ctx context.Context) error {
	placement, err := im.resolveNames(ctx)
	if err == nil && placement != im.Placement {
		return rank.CodeIDConflict.New("import %.64q is unfinished, and a name in its file now means another player than when it began; "+
			"undo that change of name, or strike the import, or use mode=replace", im.ID)
	}
	return err
}

// finish marks the import as finished in importList, and returns its status.
func (im *importer) finish(ctx context.Context) (Status, error) {
	err := im.editFirstShard(ctx, func(tx *rank.Tx) error {
		if tx.Put(importList, im.ID, im.listKey(true)); tx.Get(progressTable, im.tag()) == struckProgress {
			return errStruck
		}
		return nil
	})
	if err != nil {
		return Status{}, err
	}
	shards, err := im.progress(ctx)
	status := newStatus(im.ID, &im.manifest, shards)
	if err == nil && !status.Finished {
		err = errRolledBack
	}
	return status, err
}

func (im *importer) editFirstShard(ctx context.Context, edit func(*rank.Tx) error) error {
	return im.with(ctx, func(b *rank.Board) error { return im.host.Shard(b, 0).Update(ctx, edit) })
}
