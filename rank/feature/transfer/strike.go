package transfer

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// On a board that keeps every score, each score of an import has the import's tag. One commit in the first shard forgets
// the import, lists its tag in strikes and schedules strikeTask. The caller then strikes the scores, and the task does so if the
// caller dies. No tag is used twice, so a slow strike cannot touch a later import of the same file.

// CodeNoImport is the code for an import that a board does not have.
const CodeNoImport rank.Code = "import_not_found"

const (
	strikeTask = "strike-import"

	// strikeDelay is how long the caller has before the task joins in.
	strikeDelay = 10 * time.Second
)

var (
	// The first shard has a row in strikes for each tag that is being struck, and its StruckImport in strikeRecords.
	strikes       = rank.FeatureTable(store.Table{Name: "import/strikes", Kind: store.Plain})
	strikeRecords = rank.FeatureTable(store.Table{Name: "import/struck"})
	strikeKey     = store.IntKey(0)

	// struckProgress takes the place of an import's progress for good, and stops any call that is still applying it.
	struckProgress = encode(progressRecord{Struck: true})

	errStruck = rank.CodeClosed.New("the import was struck or replaced while it ran, and its rows went with it")
)

// A StruckImport is an import whose scores were struck.
type StruckImport struct {
	ID     string `json:"id"`
	Struck int    `json:"struck"` // the rows that it had counted
}

// Strike takes back all the scores of an import, on a board that keeps every score. It frees their ids, and forgets
// the file. Final periods stay as they are. Once it has begun it is completed, even if this call fails.
func (f *Feature) Strike(ctx context.Context, name, id string) (*StruckImport, error) {
	if err := rank.CheckID("the import's id", id); err != nil {
		return nil, err
	}
	return rank.WithBoard(ctx, f.host, name, func(b *rank.Board) (*StruckImport, error) {
		old, err := f.findStrikable(ctx, b, id)
		if err == nil {
			err = f.host.Shard(b, 0).Update(ctx, func(tx *rank.Tx) error { return f.forget(tx, old) })
		}
		if err != nil && !rank.HasCode(err, CodeNoImport) {
			return nil, err
		}
		finished, failure := f.finishStrikes(ctx, b)
		if err == nil || failure != nil {
			return old.struck(), failure
		}
		for _, struck := range finished { // this is a retry
			if struck.ID == id {
				return &struck, nil
			}
		}
		return nil, err
	})
}

// A strikable is an import as it was just before it is struck.
type strikable struct {
	Status
	record string // of its manifest
}

func (s *strikable) struck() *StruckImport {
	if s == nil {
		return nil
	}
	return &StruckImport{s.ID, s.Done - s.Duplicates - s.Refused}
}

func (s *strikable) tag() string { return cmp.Or(s.Tag, s.ID) }

func errNoImport(id string) error {
	return CodeNoImport.New("the board has no import %.64q; it may have been struck or replaced already", id)
}

func (f *Feature) findStrikable(ctx context.Context, b *rank.Board, id string) (*strikable, error) {
	if err := rank.CheckKeepsAll(b); err != nil {
		return nil, err
	}
	answers, err := f.host.Shard(b, 0).Read(ctx, store.Query{Op: store.Get, Table: manifests, ID: id})
	if err != nil {
		return nil, err
	}
	m := decode[manifest](answers[0].Value)
	switch {
	case answers[0].Value == "":
		return nil, errNoImport(id)
	case m.Backup:
		return nil, rank.CodeInvalid.New("import %.64q restored a whole board, so it cannot be struck; reset or replace the board", id)
	}
	if err = rank.CheckOwner(ctx, "import", m.SentBy); err != nil {
		return nil, err
	}
	shards, err := readProgress(ctx, f.host, b, cmp.Or(m.Tag, id))
	return &strikable{newStatus(id, &m, shards[0]), answers[0].Value}, err
}

// forget begins a strike, in an op on the first shard.
func (f *Feature) forget(tx *rank.Tx, old *strikable) error {
	current, digest := tx.Get(manifests, old.ID), decode[manifest](old.record).Digest
	if digest != "" && tx.Get(digests, digest) == old.ID {
		tx.Put(digests, digest, "")
	}
	tx.Put(manifests, old.ID, "")
	tx.Put(importList, old.ID, "")
	tx.Put(progressTable, old.tag(), struckProgress)
	tx.Put(strikes, old.tag(), strikeKey)
	tx.Put(strikeRecords, old.tag(), encode(old.struck()))
	tx.Schedule(strikeTask, "", f.host.Now().Add(strikeDelay))
	if current != old.record {
		return errNoImport(old.ID)
	}
	return nil
}

// finishStrikes completes the strikes that have begun, and returns them.
func (f *Feature) finishStrikes(ctx context.Context, b *rank.Board) (finished []StruckImport, _ error) {
	for {
		struck, idle, err := f.stepStrike(ctx, b)
		if err != nil || idle {
			return finished, err
		}
		if struck != nil {
			finished = append(finished, *struck)
		}
	}
}

func (f *Feature) runStrikeTask(ctx context.Context, task rank.Task) (next time.Time, _ error) {
	_, idle, err := f.stepStrike(ctx, task.Board)
	if idle {
		return next, err
	}
	return f.host.Now(), err
}

// stepStrike strikes some scores of the first import that is being struck. It returns that import once none are left.
func (f *Feature) stepStrike(ctx context.Context, b *rank.Board) (finished *StruckImport, idle bool, _ error) {
	answers, err := f.host.Shard(b, 0).Read(ctx, store.Query{Op: store.Range, Table: strikes, Limit: 1, With: strikeRecords.Name})
	if err != nil || len(answers[0].Rows) == 0 {
		return nil, err == nil, err
	}
	first, done := answers[0].Rows[0], make([]bool, b.Shards)
	err = rank.EachShard(b, func(shard int) error {
		err := f.host.Shard(b, shard).Update(ctx, func(tx *rank.Tx) error {
			tx.Put(progressTable, first.ID, struckProgress)
			return nil
		})
		if err == nil {
			_, done[shard], err = f.host.StrikeImport(ctx, b, shard, first.ID)
		}
		return err
	})
	if err != nil || slices.Contains(done, false) {
		return nil, false, err
	}
	return new(decode[StruckImport](first.Record)), false, f.host.Shard(b, 0).Update(ctx, func(tx *rank.Tx) error {
		tx.Put(strikes, first.ID, "")
		tx.Put(strikeRecords, first.ID, "")
		return nil
	})
}

// finishStrikes comes before an import's check and before its rows, so that the ids of struck rows are free.
func (im *importer) finishStrikes(ctx context.Context) error {
	if !im.board.KeepsAll() || im.draft != nil {
		return nil
	}
	return im.with(ctx, func(b *rank.Board) error {
		_, err := im.Feature.finishStrikes(ctx, b)
		return err
	})
}

// tag returns what the import's scores and progress are stored under.
func (im *importer) tag() string { return cmp.Or(im.Tag, im.ID) }

// hasRestoredScores reports whether scores from a backup have the import's id as their tag.
func (im *importer) hasRestoredScores(ctx context.Context) (found bool, _ error) {
	if !im.board.KeepsAll() {
		return false, nil
	}
	err := im.with(ctx, func(b *rank.Board) error {
		for shard := 0; shard < b.Shards && !found; shard++ {
			for _, err := range im.host.ImportedPlayers(ctx, b, shard, im.ID) {
				if err != nil {
					return err
				}
				found = true
				break
			}
		}
		return nil
	})
	return found, err
}

// newTag returns a tag for an import whose id has been one before.
func newTag(id string) string {
	return strings.ToValidUTF8(id[:min(len(id), 100)], "") + "~" + rand.Text()[:10]
}
