package sheet

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank"
)

// A File is a table of scores whose header has been read. Its rows can be read many times, also at once.
type File struct {
	options Options
	target  Target

	text      *io.SectionReader // the file itself, or a workbook's sheet as numbered CSV
	separator rune
	workbook  *workbook // nil for a text file

	head   []record // the first records
	header record   // zero if the file has none
	layout
}

// otherFormats are the first bytes of files that people often send by mistake, in lower case and without spaces.
var otherFormats = map[string]string{
	"\xd0\xcf\x11\xe0": "an old Excel workbook (.xls), or has a password",
	"%pdf-":            "a PDF",
	"<!doctype":        "a web page",
	"<html":            "a web page",
	"<table":           "a web page",
	"<?xml":            "XML",
	`[{"`:              "JSON",
	`{"`:               "JSON",
}

// Open reads a file's header, and works out what its columns mean. Close the file when you are done.
func Open(ctx context.Context, contents *io.SectionReader, options Options, target Target) (*File, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	target.Zone = cmp.Or(target.Zone, time.UTC)
	f := &File{options: options, target: target, text: contents}
	err := f.unpack(ctx)
	if err == nil {
		err = f.findHeader()
	}
	if err == nil && !f.IsBackup() {
		err = f.assignFields()
	}
	if err != nil {
		f.Close()
		return nil, f.Explain(f.mentionSheets(err))
	}
	return f, nil
}

// OtherSheets says which sheet was read and which were not, if the workbook has several and the caller chose none.
func (f *File) OtherSheets() string {
	w := f.workbook
	if w == nil || w.sheet == "" || len(w.sheets) < 2 || f.options.Sheet != "" {
		return ""
	}
	others := slices.DeleteFunc(slices.Clone(w.sheets), func(name string) bool { return name == w.sheet })
	return fmt.Sprintf("only the sheet %.64q was read, and not %s", w.sheet, list(others))
}

// mentionSheets adds to a refusal of the header that the results may be on another sheet.
func (f *File) mentionSheets(err error) error {
	if f.OtherSheets() == "" || !rank.HasCode(err, CodeInvalidCSV) {
		return err
	}
	refusal := RefusalOf(err)
	refusal.Err = CodeInvalidCSV.New("%s. Or give sheet=NAME: %s", refusal.Err.Message, f.OtherSheets())
	return refusal
}

// unpack recognises the file's format by its first bytes, and converts a workbook.
func (f *File) unpack(ctx context.Context) error {
	start := make([]byte, 64)
	_, _ = f.text.ReadAt(start, 0) // the rest stays zero
	text := bytes.Join(bytes.Fields(bytes.TrimPrefix(start, []byte(byteOrderMark))), nil)
	for signature, format := range otherFormats {
		if bytes.HasPrefix(start, []byte(signature)) || bytes.HasPrefix(bytes.ToLower(text), []byte(signature)) {
			return CodeInvalidCSV.New("the file is %s; save its table as .xlsx with no password, or as CSV", format)
		}
	}
	if !bytes.HasPrefix(start, []byte("PK\x03\x04")) {
		if f.options.Sheet != "" {
			return CodeInvalidCSV.New("the file is text, and has no sheets; leave out sheet=%.64s", f.options.Sheet)
		}
		return nil
	}
	spool, err := rank.NewTempFile()
	if err != nil {
		return err
	}
	f.workbook = &workbook{spool: spool}
	if err = f.workbook.convert(ctx, f.text, f.options.Sheet); err != nil {
		return err
	}
	f.separator, f.options.Encoding = ',', ""
	f.text, err = spool.Contents()
	return err
}

// Close deletes the file's temporary data. Describe and Explain still work afterwards.
func (f *File) Close() {
	if f.workbook != nil {
		f.workbook.spool.Close()
	}
}

// Size returns the length of the file's text.
func (f *File) Size() int64 { return f.text.Size() }

// Has reports whether a column is used for a field.
func (f *File) Has(field Field) bool { return slices.Contains(f.fields, field) }

// Ranked reports whether the file has the headings rank, player and score, as an export does.
func (f *File) Ranked() bool {
	return !slices.ContainsFunc([]Field{Rank, Player, Score}, func(field Field) bool { return f.find(string(field)) == nil })
}

// exported reports whether the header is exactly one that an export writes.
func (f *File) exported() bool {
	h := f.header.cells
	return len(h) >= 5 && slices.Equal(h[:3], []string{"rank", "player", "score"}) && slices.Equal(h[len(h)-2:], []string{"name", "meta"})
}

// Explain adds the file's description to an error that a caller can correct.
func (f *File) Explain(err error) error {
	if !rank.HasCode(err, CodeInvalidCSV, rank.CodeInvalid, rank.CodeIDConflict, rank.CodeClosed, rank.CodeHasScores) {
		return err
	}
	refusal := RefusalOf(err)
	refusal.File = f.Describe()
	if ids := f.columnsOf(ID); ids != nil && refusal.Line != 0 && rank.HasCode(err, rank.CodeIDConflict) {
		return refusal.Offering(Choice{"ignore", f.reference(ids[0]), "These ids number the players or the lines, so count every row as a new score"})
	}
	return refusal
}
