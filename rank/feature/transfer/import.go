package transfer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/names"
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

	// AddOnly refuses a backup. Restoring one is a replace, and can hide players and say who posted each score.
	AddOnly bool

	// Key is the name of the key that sends the file. It is kept with the import and its scores, for [rank.CheckOwner].
	Key string

	// NoReading is for a caller who may not read the board. It refuses a preview and a
	// file that finds players by name, and leaves the board's players out of the report.
	NoReading bool

	// ID names the import, and is by default a hash of the file. Each id is applied once.
	ID string

	// Replaces is the id of an earlier import, which is struck before this one's rows go in. The board must keep every score.
	Replaces string

	// Filename is stored with the import, for its list.
	Filename string

	// Preview changes nothing, and reports what the import would do.
	Preview bool

	// Progress, if set, is called with the number of rows done, once the file has passed its check.
	Progress func(done, rows int)
}

func (r *Request) check() error {
	if r.NoReading && r.Preview {
		return rank.CodeForbidden.New("preview shows the board's rows, so it needs a key that may read")
	}
	if r.Replace && r.Replaces != "" {
		return rank.CodeInvalid.New("replaces does not go with mode=replace, which takes away every earlier import")
	}
	return cmp.Or(r.Options.Check(), rank.CheckID("id", cmp.Or(r.ID, "-")), rank.CheckID("replaces", cmp.Or(r.Replaces, "-")), rank.CheckText("filename", r.Filename, maxFilename))
}

// maxFilename is the most characters that file systems allow.
const maxFilename = 255

// An importer is the state of one call of Import.
type importer struct {
	*Feature
	Request
	manifest
	name     string // of the board
	began    time.Time
	contents *io.SectionReader
	sheet    *sheet.File
	digest   digest
	hasID    bool // the caller gave the ID

	board *rank.Board // as it was when the import began; in a replace, the draft
	draft *rank.Draft // in a replace
	old   *strikable  // the import that this one replaces, until that is struck

	people    map[string]Person         // by names.Key, if the file has no ids
	near      map[string][]names.Player // by the id of a new player: those on the board whom they resemble
	roster    roster
	newcomers []Newcomer

	countedTotal int    // see sheet.Reader.CountedTotal
	rankWarning  string // see sheet.Reader.RankWarning

	refusal atomic.Pointer[string] // the whole message for the first row that this call could not apply
}

// Import reads a file to its end, checks it and applies it to a board. If it fails after the check, the
// error says that the import is unfinished, and the same call completes it. A replace that fails changes nothing.
// An error that the caller can correct is a *sheet.Refusal.
func (f *Feature) Import(ctx context.Context, name string, body io.Reader, request Request) (report *Report, err error) {
	if err = request.check(); err != nil {
		return nil, err
	}
	spool, err := rank.NewTempFile()
	if err != nil {
		return nil, err
	}
	defer spool.Close()

	im := &importer{Feature: f, Request: request, name: name, hasID: request.ID != ""}
	defer im.closeSheet()
	if im.Replace {
		report, err = im.replace(ctx, spool, body)
	} else {
		report, err = im.add(ctx, spool, body)
	}
	if err != nil && im.sheet != nil {
		return nil, im.sheet.Explain(err)
	}
	if err != nil {
		return nil, err
	}
	if im.NoReading {
		report.Newcomers = nil
	} else if report.Top == nil {
		report.Top = im.readTop(ctx)
	}
	report.Message = im.describe(report)
	return report, nil
}

func (im *importer) add(ctx context.Context, spool rank.TempFile, body io.Reader) (_ *Report, err error) {
	if err = im.receive(spool, body); err != nil {
		return nil, err
	}
	if im.board, err = im.host.LoadBoard(ctx, im.name); err != nil {
		return nil, err
	}
	report, err := im.run(ctx)
	if errors.Is(err, errIsBackup) {
		return im.restoreIntoEmpty(ctx)
	}
	return report, err
}

// replace opens the draft before it receives the file, so that the draft gets what moderators do during the upload.
func (im *importer) replace(ctx context.Context, spool rank.TempFile, body io.Reader) (*Report, error) {
	return im.inDraft(ctx, func(draft *rank.Draft) (*Report, error) {
		if err := im.receive(spool, body); err != nil {
			return nil, err
		}
		return im.fill(ctx, draft)
	})
}

// inDraft replaces the board's standings with what fill puts in a draft. A preview discards the draft.
func (im *importer) inDraft(ctx context.Context, fill func(*rank.Draft) (*Report, error)) (report *Report, err error) {
	err = im.host.Engine().Replace(ctx, im.name, func(draft *rank.Draft) error {
		if report, err = fill(draft); err == nil && im.Preview {
			return errPreviewed
		}
		return err
	})
	if errors.Is(err, errPreviewed) {
		return report, nil
	}
	return report, err
}

// fill imports the file into a draft.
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
	report, err := im.run(ctx)
	if errors.Is(err, errIsBackup) {
		return im.restore(ctx)
	}
	return report, err
}

func (im *importer) receive(spool rank.TempFile, body io.Reader) (err error) {
	hash := sha256.New()
	im.contents, err = receive(spool, io.TeeReader(body, hash))
	im.Hash, im.began = hex.EncodeToString(hash.Sum(nil)), im.host.Stamp()
	im.ID, im.ReadOptions, im.Source = cmp.Or(im.ID, im.Hash[:16]), im.Options, im.Filename
	if im.SentBy = im.Key; im.Options.Sheet != "" && !im.hasID { // each sheet of a workbook is an import of its own
		im.ID += "-" + strconv.FormatUint(xxhash.Sum64String(strings.ToLower(im.Options.Sheet))>>32, 16)
	}
	return err
}

func receive(spool rank.TempFile, body io.Reader) (*io.SectionReader, error) {
	size, err := io.Copy(spool, io.LimitReader(body, MaxBytes+1))
	if size > MaxBytes {
		return nil, ErrTooLarge
	}
	return io.NewSectionReader(spool, 0, size), err
}
