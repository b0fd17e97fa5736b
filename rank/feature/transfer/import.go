package transfer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
)

// The most that one file may have.
const (
	MaxBytes = 1 << 30
	MaxRows  = 20_000_000
)

// ErrTooLarge refuses a file that is past a limit.
var ErrTooLarge = rank.CodeTooLarge.New("the file is over the limit of 1 GiB or %d rows; send it in parts", MaxRows)

var errNewStandings = rank.CodeClosed.New("the board's standings were reset or replaced during the import, and its rows went with them; send the file again to add it to the new ones")

// A Request says how to import a file.
type Request struct {
	Replace bool
	Options sheet.Options

	// Append says that the caller chose to add the file, even if it looks like an export.
	Append bool

	// ID names the import, as the hash of its file otherwise does. An id is applied once.
	ID string

	// Progress, if set, is told of the rows done, from when the file has passed its check.
	Progress func(done, rows int)
}

// A Report is the outcome of an import.
type Report struct {
	Status
	Applied         int    `json:"applied"` // rows that this call counted
	AlreadyImported bool   `json:"already_imported"`
	Message         string `json:"message"`
}

// A job is an import under way.
type job struct {
	Request
	manifest
	host   *rank.Host
	file   *io.SectionReader
	name   string // of the board
	digest digest
	named  bool // the caller gave the ID

	board *rank.Board // as it was when the job began or, in a replace, its draft
	draft *rank.Draft // in a replace
}

// Import reads a file to its end, checks it and applies it to a board. If it fails after the check, the
// error says that the import is unfinished, and the same call completes it. A replace that fails changes nothing.
func (f *Feature) Import(ctx context.Context, name string, body io.Reader, request Request) (*Report, error) {
	if err := cmp.Or(request.Options.Check(), rank.CheckID("id", cmp.Or(request.ID, "-"))); err != nil {
		return nil, err
	}
	spool, err := rank.NewTempFile()
	if err != nil {
		return nil, err
	}
	defer spool.Close()

	j := &job{Request: request, host: f.host, name: name, named: request.ID != ""}
	if j.Replace {
		return j.replace(ctx, spool, body)
	}
	if err = j.receive(spool, body); err != nil {
		return nil, err
	}
	if j.board, err = f.host.LoadBoard(ctx, name); err != nil {
		return nil, err
	}
	return j.run(ctx)
}

// replace opens the draft before it receives the file, so that the draft gets what moderators do during the upload.
func (j *job) replace(ctx context.Context, spool rank.TempFile, body io.Reader) (report *Report, err error) {
	err = j.host.Engine().Replace(ctx, j.name, func(draft *rank.Draft) error {
		if err := j.receive(spool, body); err != nil {
			return err
		}
		report, err = j.fill(ctx, draft)
		return err
	})
	if err != nil {
		return nil, err
	}
	report.Message = "replaced the standings: " + report.Message
	return report, nil
}

// fill imports the file into a draft. Players keep their names and meta only if the file has no such column.
func (j *job) fill(ctx context.Context, draft *rank.Draft) (*Report, error) {
	j.draft = draft
	err := j.with(ctx, func(b *rank.Board) (err error) {
		j.board = b
		_, err = j.host.Shard(b, 0).Position(ctx) // the store refuses settings that changed during the upload
		return err
	})
	if err != nil {
		return nil, err
	}
	header, err := j.open()
	if err != nil {
		return nil, err
	}
	draft.DropNames, draft.DropMeta = header.Has(sheet.Name), header.Has(sheet.Meta)
	return j.run(ctx)
}

func (j *job) receive(spool rank.TempFile, body io.Reader) error {
	hash := sha256.New()
	size, err := io.Copy(io.MultiWriter(spool, hash), io.LimitReader(body, MaxBytes+1))
	if size > MaxBytes {
		return ErrTooLarge
	}
	j.file, j.Hash = io.NewSectionReader(spool, 0, size), hex.EncodeToString(hash.Sum(nil))
	j.ID, j.Reading = cmp.Or(j.ID, j.Hash[:16]), j.Options
	return err
}

// with calls do with the standings that the job fills, under their newest settings.
func (j *job) with(ctx context.Context, do func(*rank.Board) error) error {
	if j.draft != nil {
		return j.draft.WithBoard(ctx, do)
	}
	return j.host.WithBoard(ctx, j.name, func(b *rank.Board) error {
		if b.Generation != j.board.Generation {
			return errNewStandings
		}
		return do(b)
	})
}

func (j *job) run(ctx context.Context) (*Report, error) {
	resumed, err := j.begin(ctx)
	if err != nil {
		return nil, err
	}
	before, err := j.progress(ctx)
	if err != nil {
		return nil, err
	}
	report := &Report{Status: newStatus(j.ID, &j.manifest, before)}
	if report.AlreadyImported = resumed && report.Finished; !report.Finished {
		report.Applied, err = j.apply(ctx, before)
	}
	if err == nil {
		report.Status, err = j.finish(ctx)
	}
	if err != nil {
		return nil, j.interrupted(err)
	}
	report.Message = report.describe()
	return report, nil
}

func (j *job) progress(ctx context.Context) (shards []Progress, err error) {
	err = j.with(ctx, func(b *rank.Board) error {
		found, err := readProgress(ctx, j.host, b, j.ID)
		shards = found[0]
		return err
	})
	return shards, err
}

// interrupted adds to an error what became of the import.
func (j *job) interrupted(err error) error {
	if j.draft != nil || errors.Is(err, errNewStandings) || rank.HasCode(err, rank.CodeNoBoard) {
		return err
	}
	f := rank.ErrorOf(err)
	cause := f.Message
	if f.Code == rank.CodeUnavailable {
		cause = "the store did not answer"
	}
	return f.Code.New("the import is unfinished: %s. Send the same file again to complete it; nothing will count twice", cause).Because(errors.Unwrap(f))
}

func (r *Report) describe() string {
	if r.AlreadyImported {
		return fmt.Sprintf("this file was already imported, on %s, so nothing was counted again; to count it once more, give it a new id",
			r.StartedAt.Format(time.RFC3339))
	}
	message := fmt.Sprintf("imported %d of %d rows", r.Applied, r.Rows)
	if elsewhere := r.Rows - r.Applied - r.Duplicates - r.Refused; elsewhere > 0 {
		message += fmt.Sprintf("; %d had been imported already", elsewhere)
	}
	if r.Duplicates > 0 {
		message += fmt.Sprintf("; %d repeated the id of a score already counted", r.Duplicates)
	}
	if r.Refused > 0 {
		message += fmt.Sprintf("; the board refused %d, such as %s", r.Refused, r.Refusal)
	}
	return message
}
