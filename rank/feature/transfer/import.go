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
	Replace bool // the file's scores become the only ones, as by Engine.Replace
	Options sheet.Options

	// Append says that the caller chose to add the file, even if it looks like an export.
	Append bool

	// ID names the import, and is by default a hash of the file. Each id is applied once.
	ID string

	// Progress, if set, is called with the number of rows done, once the file has passed its check.
	Progress func(done, rows int)
}

// A Report is the outcome of an import.
type Report struct {
	Status
	Applied         int    `json:"applied"` // rows that this call counted
	AlreadyImported bool   `json:"already_imported"`
	Message         string `json:"message"`
}

// An importer is the state of one call of Import.
type importer struct {
	Request
	manifest
	host   *rank.Host
	file   *io.SectionReader
	name   string // of the board
	digest digest
	hasID  bool // the caller gave the ID

	board *rank.Board // as it was when the import began; in a replace, the draft
	draft *rank.Draft // in a replace
}

// Import reads a file to its end, checks it and applies it to a board. If it fails after the check, the
// error says that the import is unfinished, and the same call completes it. A replace that fails changes nothing.
func (f *Feature) Import(ctx context.Context, name string, body io.Reader, request Request) (*Report, error) {
	if err := cmp.Or(request.Options.Check(), rank.CheckID("id", cmp.Or(request.ID, "-"))); err != nil {
		return nil, err
	}
	file, err := rank.NewTempFile()
	if err != nil {
		return nil, err
	}
	defer file.Close()

	im := &importer{Request: request, host: f.host, name: name, hasID: request.ID != ""}
	if im.Replace {
		return im.replace(ctx, file, body)
	}
	if err = im.receive(file, body); err != nil {
		return nil, err
	}
	if im.board, err = f.host.LoadBoard(ctx, name); err != nil {
		return nil, err
	}
	return im.run(ctx)
}

// replace opens the draft before it receives the file, so that the draft gets what moderators do during the upload.
func (im *importer) replace(ctx context.Context, file rank.TempFile, body io.Reader) (report *Report, err error) {
	err = im.host.Engine().Replace(ctx, im.name, func(draft *rank.Draft) error {
		if err := im.receive(file, body); err != nil {
			return err
		}
		report, err = im.fill(ctx, draft)
		return err
	})
	if err != nil {
		return nil, err
	}
	report.Message = "replaced the standings: " + report.Message
	return report, nil
}

// fill imports the file into a draft. Players keep their names and meta only if the file has no such column.
func (im *importer) fill(ctx context.Context, draft *rank.Draft) (*Report, error) {
	im.draft = draft
	err := im.with(ctx, func(b *rank.Board) (err error) {
		im.board = b
		_, err = im.host.Shard(b, 0).Position(ctx) // the store refuses settings that changed during the upload
		return err
	})
	if err != nil {
		return nil, err
	}
	header, err := im.open()
	if err != nil {
		return nil, err
	}
	draft.DropNames, draft.DropMeta = header.Has(sheet.Name), header.Has(sheet.Meta)
	return im.run(ctx)
}

func (im *importer) receive(file rank.TempFile, body io.Reader) error {
	hash := sha256.New()
	size, err := io.Copy(io.MultiWriter(file, hash), io.LimitReader(body, MaxBytes+1))
	if size > MaxBytes {
		return ErrTooLarge
	}
	im.file, im.Hash = io.NewSectionReader(file, 0, size), hex.EncodeToString(hash.Sum(nil))
	im.ID, im.ReadOptions = cmp.Or(im.ID, im.Hash[:16]), im.Options
	return err
}

// with calls do with the board or draft that is being filled, under its newest settings.
func (im *importer) with(ctx context.Context, do func(*rank.Board) error) error {
	if im.draft != nil {
		return im.draft.WithBoard(ctx, do)
	}
	return im.host.WithBoard(ctx, im.name, func(b *rank.Board) error {
		if b.Generation != im.board.Generation {
			return errNewStandings
		}
		return do(b)
	})
}

func (im *importer) run(ctx context.Context) (*Report, error) {
	resumed, err := im.begin(ctx)
	if err != nil {
		return nil, err
	}
	before, err := im.progress(ctx)
	if err != nil {
		return nil, err
	}
	report := &Report{Status: newStatus(im.ID, &im.manifest, before)}
	if report.AlreadyImported = resumed && report.Finished; !report.Finished {
		report.Applied, err = im.apply(ctx, before)
	}
	if err == nil {
		report.Status, err = im.finish(ctx)
	}
	if err != nil {
		return nil, im.describeFailure(err)
	}
	report.Message = report.describe()
	return report, nil
}

func (im *importer) progress(ctx context.Context) (shards []Progress, err error) {
	err = im.with(ctx, func(b *rank.Board) error {
		found, err := readProgress(ctx, im.host, b, im.ID)
		shards = found[0]
		return err
	})
	return shards, err
}

// describeFailure adds to an error that the import is unfinished, unless its rows are gone with their draft or board.
func (im *importer) describeFailure(err error) error {
	if im.draft != nil || errors.Is(err, errNewStandings) || rank.HasCode(err, rank.CodeNoBoard) {
		return err
	}
	f := rank.ErrorOf(err)
	if errors.Is(err, context.Canceled) {
		f = rank.CodeStopping.New("the request was canceled").Because(err)
	}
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
