package sheet

import (
	"slices"
	"strings"
	"time"
)

// A Description says how a file is read, or would best be read if it was refused.
type Description struct {
	Sheets     []string `json:"sheets,omitempty"` // of a workbook
	Sheet      string   `json:"sheet,omitzero"`
	HeaderLine int      `json:"header_line,omitzero"`
	Columns    []Column `json:"columns"`
	Backup     bool     `json:"backup,omitzero"` // it is restored whole, and its columns cannot be mapped

	// Map has the values of the option Map that read the file in this way.
	Map []string `json:"map"`
}

// A Column is one that has a heading or a value near the top of the file.
type Column struct {
	Position int      `json:"position"` // from 1
	Heading  string   `json:"heading"`
	Samples  []string `json:"samples"`
	Kind     Kind     `json:"kind"`
	Field    Field    `json:"field,omitzero"`
}

// A Kind says what most samples of a column look like.
type Kind string

// The kinds.
const (
	KindEmpty  Kind = "empty"
	KindText   Kind = "text"
	KindNumber Kind = "number"
	KindTime   Kind = "time"
	KindDate   Kind = "date"
)

const (
	maxDescribed  = 256 // columns
	maxSamples    = 20
	shownSamples  = 5
	maxShownRunes = 100
)

// Describe returns the file's columns, with samples and fields.
func (f *File) Describe() *Description {
	d := &Description{HeaderLine: f.header.line, Map: f.mapEntries(), Backup: f.IsBackup()}
	if f.workbook != nil {
		d.Sheets, d.Sheet = f.workbook.sheets, f.workbook.sheet
	}
	for _, column := range f.described() {
		c := Column{Position: column + 1, Heading: shorten(squeeze(f.header.cell(column))), Kind: f.kind(column), Field: f.field(column)}
		for _, sample := range f.samples(column) {
			if len(c.Samples) < shownSamples {
				c.Samples = append(c.Samples, shorten(sample))
			}
		}
		d.Columns = append(d.Columns, c)
	}
	return d
}

// Used returns the heading of each field that is imported. Those of a field with several columns are joined by commas.
func (f *File) Used() map[Field]string {
	used := map[Field]string{}
	for _, column := range f.order {
		if field := f.fields[column]; field != Rank {
			used[field] = strings.Join(f.titles(f.columnsOf(field)), ", ")
		}
	}
	return used
}

// Unused returns the headings of the columns that are not imported.
func (f *File) Unused() []string {
	if f.IsBackup() {
		return nil
	}
	return f.titles(slices.DeleteFunc(f.described(), func(column int) bool { return f.field(column) != "" && f.field(column) != Rank }))
}

func (f *File) described() (columns []int) {
	for column := range f.width() {
		if f.field(column) != "" || len(columns) < maxDescribed && (f.header.cell(column) != "" || f.samples(column) != nil) {
			columns = append(columns, column)
		}
	}
	return columns
}

func (f *File) mapEntries() (entries []string) {
	for _, column := range f.order[:min(len(f.order), maxMappings)] {
		entries = append(entries, string(f.fields[column])+":"+f.reference(column))
	}
	return entries
}

// samples returns a column's first values.
func (f *File) samples(column int) (samples []string) {
	for _, r := range f.head {
		if cell := r.cell(column); cell != "" && r.line > f.header.lastLine && len(samples) < maxSamples {
			samples = append(samples, cell)
		}
	}
	return samples
}

func (f *File) kind(column int) Kind {
	kind, counts := KindEmpty, map[Kind]int{}
	for _, cell := range f.samples(column) {
		k := kindOf(cell)
		if counts[k]++; k != KindEmpty && (kind == KindEmpty || counts[k] > counts[kind]) {
			kind = k
		}
	}
	return kind
}

func kindOf(cell string) Kind {
	values := parseAmount(cell, nil)
	switch {
	case isMissing(cell) || isStatus(cell):
		return KindEmpty
	case values[0].isTime || values[1].isTime:
		return KindTime
	case values != [2]amount{}:
		return KindNumber
	case parseDate(cell, time.UTC) != [2]time.Time{}:
		return KindDate
	}
	return KindText
}

func shorten(text string) string {
	if len(text) > maxShownRunes {
		if runes := []rune(text); len(runes) > maxShownRunes {
			return string(runes[:maxShownRunes]) + "…"
		}
	}
	return text
}
