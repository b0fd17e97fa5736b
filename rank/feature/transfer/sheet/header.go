package sheet

import (
	"bufio"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
)

const (
	byteOrderMark = "\ufeff"

	// maxTitleLines is how many lines may stand above the header.
	maxTitleLines = 100

	// headLines is how many lines are read to find the header, and samples of the columns below it.
	headLines = maxTitleLines + 30

	// maxHeadingLines is how many lines a record of the head may span.
	maxHeadingLines = 10

	// maxColumns is the most that Excel has.
	maxColumns = 16_384
)

// separatorLine is Excel's way to name the separator.
var separatorLine = regexp.MustCompile(`^"?(?i:sep)=([,;|\t: ])`)

var errEmpty = CodeInvalidCSV.New("the file is empty; it needs a header, such as name,score, and then a line for each score")

// findHeader chooses the separator and the header: of all ways to split the first lines, the one with the likeliest header.
func (f *File) findHeader() error {
	heads, err := f.readHeads()
	if err != nil {
		return err
	}
	var best File
	var highest [2]int
	for _, separator := range "\t;|,: " { // a decimal comma splits a line too, so the others win a tie
		candidate := *f
		candidate.separator, candidate.head = separator, heads[separator]
		if likeness := candidate.chooseHeader(); slices.Compare(likeness[:], highest[:]) > 0 {
			best, highest = candidate, likeness
		}
	}
	if best.head == nil {
		return errEmpty
	}
	if *f = best; f.width() > maxColumns {
		f.head, f.header = nil, record{}
		return CodeInvalidCSV.New("the file has more than %d columns; remove those that are not needed", maxColumns)
	}
	return nil
}

// readHeads returns the first records for each separator that the file may have.
func (f *File) readHeads() (map[rune][]record, error) {
	heads := map[rune][]record{}
	if f.workbook != nil {
		for records := f.records(); len(heads[',']) < headLines; {
			r, err := records.next()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return nil, err
			}
			r.cells = slices.Clone(r.cells)
			heads[','] = append(heads[','], r)
		}
		return heads, nil
	}
	lines, err := f.readLines()
	separators := ",;\t|"
	for i, line := range lines {
		if named := separatorLine.FindStringSubmatch(line); named != nil {
			separators, lines[i], f.header.lastLine = named[1], "\n", i+1
		}
		if line != "\n" {
			break
		}
	}
	if strings.Trim(strings.Join(lines, ""), separators+" \n") == "" {
		return nil, err
	}
	for _, separator := range separators {
		heads[separator] = splitLines(lines, separator)
	}
	return heads, err
}

// readLines returns the first lines of a text file, up to about 1 MiB.
func (f *File) readLines() (lines []string, _ error) {
	source := newSource(f.text, f.options.Encoding)
	for text := bufio.NewReaderSize(source, bufferSize); len(lines) < headLines; {
		line, err := text.ReadString('\n')
		switch {
		case errors.Is(err, errLongRow) && len(lines) == 0:
			return nil, longRow(1)
		case errors.Is(err, errLongRow) || line == "" && errors.Is(err, io.EOF):
			return lines, nil
		case err != nil && !errors.Is(err, io.EOF):
			return nil, err
		}
		if err := source.check(len(lines)+1, line); err != nil {
			return nil, err
		}
		lines = append(lines, strings.TrimLeft(line, byteOrderMark))
	}
	return lines, nil
}

// splitLines parses lines as records. A quote that is never closed, as in a title, ends with its line.
func splitLines(lines []string, separator rune) (records []record) {
	for first := 0; first < len(lines); {
		span, quotes := 1, strings.Count(lines[first], `"`)
		for ; quotes%2 == 1 && span < maxHeadingLines && first+span < len(lines); span++ {
			quotes += strings.Count(lines[first+span], `"`)
		}
		cells, _ := newCSV(strings.NewReader(strings.Join(lines[first:first+span], "")), separator).Read() // an empty line has none
		runsOn := func(cell string) bool {
			_, more, _ := strings.Cut(cell, "\n")
			return strings.ContainsRune(more, separator)
		}
		if quotes%2 == 1 || slices.ContainsFunc(cells, runsOn) {
			cells, _ = newCSV(strings.NewReader(strings.TrimSuffix(lines[first], "\n")), separator).Read()
		}
		span = 1 + strings.Count(strings.Join(cells, ""), "\n")
		if trim(cells) {
			records = append(records, record{line: first + 1, lastLine: first + span, cells: cells})
		}
		first += span
	}
	return records
}

// chooseHeader sets the header to the likeliest record of the head, if the file has one. It returns how likely that
// record is, and then how many cells it has.
func (f *File) chooseHeader() (likeness [2]int) {
	mappings, _ := parseMap(f.options.Map) // Options.Check has validated it
	head := f.head[:min(len(f.head), maxTitleLines+1)]
	if len(mappings) > 0 && !slices.ContainsFunc(mappings, func(m mapping) bool { return positionOf(m.column) < 0 }) {
		if likeness = f.headerAboveResults(head, mappings); likeness[0] > 0 {
			return likeness
		}
	}
	widest, header := 0, record{}
	for _, r := range head {
		widest = max(widest, len(r.filled()))
	}
	for _, r := range head {
		cells := r.filled()
		n := 100*evidence(cells, mappings) + 10*min(len(cells), 2)
		if 2*len(cells) > widest {
			n++
		}
		if n > likeness[0] {
			likeness, header = [2]int{n, len(cells)}, r
		}
	}
	if likeness[0] >= 100 || !slices.ContainsFunc(header.cells, isAmount) {
		f.header = header
	}
	return likeness
}

// evidence says how sure it is that some cells are the headings, by those that are mapped or usual.
func evidence(cells []string, mappings []mapping) (n int) {
	var player, score, exactPlayer, exactScore bool
	for _, cell := range cells {
		if endsWithDigit(cell) { // most cells below the header do, and no usual heading
			continue
		}
		h := headingOf(cell)
		player, score = player || h.playerTier() > 0, score || h.scoreTier() > 0 || h.is(Event)
		exactPlayer, exactScore = exactPlayer || h.is(Player), exactScore || h.is(Score) || h.is(Event)
	}
	for _, m := range mappings {
		if column := fold(m.column); slices.ContainsFunc(cells, func(cell string) bool { return fold(cell) == column }) {
			n += 4
		}
	}
	switch {
	case exactPlayer && exactScore:
		return n + 3
	case player && score:
		return n + 2
	case (player || score) && len(cells) > 1 && !slices.ContainsFunc(cells, isAmount):
		return n + 1
	}
	return n
}

// headerAboveResults is chooseHeader for a map by position. The header is the record above the first result.
func (f *File) headerAboveResults(head []record, mappings []mapping) (likeness [2]int) {
	var l layout
	for _, m := range mappings {
		l.use(positionOf(m.column), m.field)
	}
	for i, r := range head {
		if !l.hasResult(r) || headingOf(r.cell(l.playerColumn())).playerTier() > 0 && i == 0 { // as in Name,2025,2026
			continue
		}
		for _, above := range slices.Backward(head[:i]) {
			if cell := above.cell(l.scores[0]); cell != "" && !isMissing(cell) && !isUnit(cell) || evidence(above.filled(), nil) > 0 {
				f.header = above
				break
			}
		}
		return [2]int{1000, len(r.cells)}
	}
	return likeness
}

// width returns the number of columns: those of the header, or else of the widest record.
func (f *File) width() int {
	width := len(f.header.cells)
	for _, r := range f.head {
		if f.header.cells == nil || f.workbook != nil { // a workbook leaves out empty headings at the end
			width = max(width, len(r.cells))
		}
	}
	return width
}
