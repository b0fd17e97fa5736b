package sheet

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/rankcast/rankcast/rank"
)

// A Reader reads the scores of a file in constant memory.
type Reader struct {
	*File

	// Skipped has the rows that were left out so far.
	Skipped Skipped

	records  *recordReader
	columns  []columnState
	isExport bool
	started  bool // a record has been read

	results []result // of the current record, one for each score column
	ready   []Row
	taken   int // of ready
	totals  totals
	ranks   rankOrder
}

// Skipped counts the rows that were left out, and has the first few.
type Skipped struct {
	Count    int          `json:"count"`
	Examples []SkippedRow `json:"examples"`
}

// A SkippedRow says why a line was left out. The reason holds nothing of the file.
type SkippedRow struct {
	Line   int    `json:"line"`
	Reason string `json:"reason"`
}

const maxSkippedExamples = 20

func (s *Skipped) add(line int, reason string) {
	if s.Count++; len(s.Examples) < maxSkippedExamples {
		s.Examples = append(s.Examples, SkippedRow{line, reason})
	}
}

// A result is what a score column has: an amount, a status, or neither.
type result struct {
	amount
	status string
}

// Rows starts to read the file from its first score.
func (f *File) Rows() *Reader {
	r := &Reader{
		File: f, records: f.records(), columns: make([]columnState, len(f.fields)), isExport: f.exported(),
		results: make([]result, len(f.scores)), totals: newTotals(len(f.scores)), ranks: rankOrder{column: slices.Index(f.fields, Rank)},
	}
	for _, above := range f.head {
		if above.line < f.header.line && f.hasResult(above) {
			r.Skipped.add(above.line, "it is above the header")
		}
	}
	if f.header.line != 0 && !slices.ContainsFunc(f.order, f.isKnownByHeading) {
		r.Skipped.add(f.header.line, "it was taken for the header")
	}
	return r
}

// isKnownByHeading reports whether a column has a usual heading, or was mapped by the one that it has.
func (f *File) isKnownByHeading(column int) bool {
	cell := f.header.cell(column)
	mappings, _ := parseMap(f.options.Map) // Options.Check has validated it
	return headingOf(cell).playerTier()+headingOf(cell).scoreTier() > 0 || len(mappings) == 0 ||
		slices.ContainsFunc(mappings, func(m mapping) bool { return fold(m.column) == fold(cell) })
}

// Read returns the next score, or io.EOF. A line with several score columns gives a Row for each.
func (r *Reader) Read() (Row, error) {
	for r.taken == len(r.ready) {
		r.ready, r.taken = r.ready[:0], 0
		in, err := r.records.next()
		if errors.Is(err, io.EOF) {
			return Row{}, r.finish()
		}
		if err == nil {
			err = r.take(in)
		}
		if err != nil {
			return Row{}, err
		}
	}
	r.taken++
	return r.ready[r.taken-1], nil
}

// finish makes the checks that need the whole file, and returns io.EOF if they pass.
func (r *Reader) finish() error {
	for _, held := range r.totals.release() {
		r.Skipped.add(held.line, held.reason)
	}
	slices.SortFunc(r.Skipped.Examples, func(a, b SkippedRow) int { return a.Line - b.Line })
	return cmp.Or(r.checkTotals(), r.checkRanks(), io.EOF)
}

// take turns a record into rows, skips it, or holds it back until it is known whether it is the last.
func (r *Reader) take(in record) error {
	if reason := r.whyNotScores(in); reason != "" {
		r.Skipped.add(in.line, reason)
		return nil
	}
	if err := r.checkWidth(in); err != nil {
		return err
	}
	if err := r.readResults(in); err != nil {
		return err
	}
	if !r.hasScore(in) {
		r.Skipped.add(in.line, "it has no score")
		return nil
	}
	if !r.isExport {
		if isAside, err := r.setAside(in); isAside || err != nil {
			return err
		}
	}
	for _, held := range r.totals.release() {
		if r.label(held.record) == totalLabel {
			r.totals.noteNamed(held.record, held.results)
		}
		if err := r.emit(held.record, held.results); err != nil {
			return err
		}
	}
	return r.emit(in, r.results)
}

// whyNotScores recognises a row of units or dashes below the header, and the header again at the top of a later page.
func (r *Reader) whyNotScores(in record) string {
	isFirst := !r.started
	if r.started = true; len(r.scores) == 0 || r.header.cells == nil {
		return ""
	}
	player, score := r.playerColumn(), in.cell(r.scores[0])
	switch {
	case score == "":
	case strings.EqualFold(score, r.header.cell(r.scores[0])) && strings.EqualFold(in.cell(player), r.header.cell(player)):
		return "it repeats the header"
	case isFirst && r.separator == '|' && strings.Trim(strings.Join(in.cells, ""), "-:") == "":
		return "it underlines the header"
	case isFirst && (isUnit(score) || in.cell(player) == "" && kindOf(score) == KindText):
		return "it gives the units"
	}
	return ""
}

// checkWidth refuses a line in which a separator that lacks quotes has split a value.
func (r *Reader) checkWidth(in record) error {
	if r.workbook != nil || r.header.cells == nil {
		return nil
	}
	for column, cell := range in.cells {
		if cell == "" || r.header.cell(column) != "" || r.field(column) != "" {
			continue
		}
		splitsNumber := r.separator == ',' && column > 0 && r.field(column-1) == Score && isDigits(cell[:1]) && len(r.options.Map) == 0
		if column >= len(r.header.cells) || splitsNumber {
			return lineError(in.line, "cell %d, %.64q, is in no column of the header; name the column, or put quotes round a value that holds %q", column+1, cell, r.separator)
		}
	}
	return nil
}

func (r *Reader) readResults(in record) (err error) {
	for i, column := range r.scores {
		switch cell := in.cell(column); {
		case isMissing(cell):
			r.results[i] = result{}
		case isStatus(cell):
			r.results[i] = result{status: strings.TrimSuffix(cell, ".")}
		default:
			r.results[i].status = ""
			if r.results[i].amount, err = r.readAmount(in, column); err != nil {
				return err
			}
			if r.isUntimed(column, r.results[i].amount) {
				r.results[i] = result{}
			}
		}
	}
	return nil
}

// isUntimed reports whether an amount is the 0:00:00 that timing programs give a runner who did not finish, and that would win.
func (r *Reader) isUntimed(column int, a amount) bool {
	if s := r.target.Settings; !a.isTime || strings.Trim(string(a.number), "0.") != "" || s != nil && s.Order != rank.OrderAsc {
		return false
	}
	h := headingOf(r.header.cell(column))
	return h.in(timeHeadings) && h.scoreTier() > 0 // so not a gap or a penalty
}

// hasScore reports whether a record has a result, an event or a status.
func (r *Reader) hasScore(in record) bool {
	return slices.ContainsFunc(r.results, func(v result) bool { return v != result{} }) ||
		in.cell(slices.Index(r.fields, Event)) != "" || r.statusOf(in, false) != ""
}

// statusOf returns a record's status. Beside a score only a known code is one, unless the file is an export.
func (r *Reader) statusOf(in record, scored bool) string {
	switch cell := in.cell(slices.Index(r.fields, Status)); {
	case r.isExport:
		return unescape(cell)
	case isStatus(cell) || !scored && !isMissing(cell) && in.cell(r.playerColumn()) != "":
		return unescape(cell)
	case isStatus(in.cell(r.ranks.column)):
		return in.cells[r.ranks.column]
	}
	return ""
}
