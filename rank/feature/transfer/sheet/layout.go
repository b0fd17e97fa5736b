package sheet

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rankcast/rankcast/rank"
)

// A layout says which columns are used, and for what. Columns are numbered from 0.
type layout struct {
	fields []Field // by column; empty for one that is not used
	order  []int   // the columns that are used, in the order in which they were mapped
	scores []int   // the columns of Score
}

func (l *layout) use(column int, field Field) {
	for len(l.fields) <= column {
		l.fields = append(l.fields, "")
	}
	l.fields[column], l.order = field, append(l.order, column)
	if field == Score {
		l.scores = append(l.scores, column)
	}
}

func (l *layout) field(column int) Field {
	if column >= len(l.fields) {
		return ""
	}
	return l.fields[column]
}

// columnsOf returns the columns of a field, in order.
func (l *layout) columnsOf(field Field) []int {
	return slices.DeleteFunc(slices.Clone(l.order), func(column int) bool { return l.fields[column] != field })
}

// playerColumn returns the column that says whose a score is, or -1.
func (l *layout) playerColumn() int {
	if column := slices.Index(l.fields, Player); column >= 0 {
		return column
	}
	return slices.Index(l.fields, Name)
}

// hasResult reports whether a record has a player, and a score or a status in place of one.
func (l *layout) hasResult(r record) bool {
	return r.cell(l.playerColumn()) != "" && slices.ContainsFunc(l.scores, func(column int) bool { return isAmount(r.cell(column)) || isStatus(r.cell(column)) })
}

// A mapping gives a field a column, by its heading or as #3.
type mapping struct {
	field  Field
	column string
}

const maxMappings = 200

// repeatable are the fields that may have several columns.
var repeatable = []Field{Score, Tiebreak, Name, Segment, Segments}

func parseMap(entries []string) (mappings []mapping, _ error) {
	if len(entries) > maxMappings {
		return nil, rank.CheckRange("the number of map parameters", len(entries), 0, maxMappings)
	}
	for _, entry := range entries {
		name, column, _ := strings.Cut(entry, ":")
		m := mapping{Field(fold(name)), strings.TrimSpace(column)}
		switch {
		case m.column == "":
			return nil, rank.CodeInvalid.New("map must be a field, a colon and a column, as in map=score:Points or map=score:#3, not %.64q", entry)
		case !slices.Contains(fields, m.field):
			return nil, rank.CheckChoice("the field of a map", m.field, fields...)
		case !slices.Contains(repeatable, m.field) && slices.ContainsFunc(mappings, func(other mapping) bool { return other.field == m.field }):
			return nil, rank.CodeInvalid.New("map gives %s two columns; only %s may have several", m.field, list(repeatable))
		}
		mappings = append(mappings, m)
	}
	return mappings, nil
}

// positionOf returns the column that a reference such as #3 names, or -1 for a heading.
func positionOf(reference string) int {
	if digits, ok := strings.CutPrefix(reference, "#"); ok && len(digits) <= 5 && isDigits(digits) {
		return atoi(digits) - 1
	}
	return -1
}

func positionName(column int) string { return "#" + strconv.Itoa(column+1) }

// find returns the columns that a heading or a position names.
func (f *File) find(reference string) (columns []int) {
	if column := positionOf(reference); column >= 0 {
		if column < f.width() {
			return []int{column}
		}
		return nil
	}
	reference = fold(reference)
	for column, cell := range f.header.cells {
		if cell != "" && fold(cell) == reference {
			columns = append(columns, column)
		}
	}
	return columns
}

// title returns a column's heading, or its position if it has none.
func (f *File) title(column int) string {
	if cell := f.header.cell(column); cell != "" {
		return shorten(squeeze(cell))
	}
	return positionName(column)
}

// reference returns what names a column, and no other, in a map.
func (f *File) reference(column int) string {
	if title := f.title(column); slices.Equal(f.find(title), []int{column}) {
		return title
	}
	return positionName(column)
}

func (f *File) titles(columns []int) (titles []string) {
	for _, column := range columns {
		titles = append(titles, f.title(column))
	}
	return titles
}

// ignored returns, by column, whether the option Ignore names it. The name rank also stands for Pos, Place and the like.
func (f *File) ignored() []bool {
	ignored := make([]bool, f.width())
	for _, reference := range f.options.Ignore {
		for _, column := range f.find(reference) {
			ignored[column] = true
		}
	}
	if slices.ContainsFunc(f.options.Ignore, func(reference string) bool { return fold(reference) == string(Rank) }) {
		for column, cell := range f.header.cells {
			ignored[column] = ignored[column] || headingOf(cell).in(rankHeadings)
		}
	}
	return ignored
}

// assignFields sets the layout, from the map if there is one. After an error, the layout is the best guess.
func (f *File) assignFields() error {
	if len(f.options.Map) == 0 {
		return f.guessFields()
	}
	err := f.followMap()
	if err != nil {
		f.layout = layout{}
		_ = f.guessFields()
	}
	return err
}

func (f *File) followMap() error {
	mappings, _ := parseMap(f.options.Map) // Options.Check has validated it
	ignored := f.ignored()
	for _, m := range mappings {
		switch columns := f.find(m.column); {
		case len(columns) == 0:
			return f.headerError("map names the column %.64q, but %s", m.column, f.listColumns())
		case len(columns) > 1:
			return f.headerError("two columns are called %.64q; name one by its position, as in map=%s:#%d", m.column, m.field, columns[0]+1)
		case f.field(columns[0]) != "":
			return f.headerError("map names the column %.64q twice; give it one field", m.column)
		case !ignored[columns[0]]:
			f.use(columns[0], m.field)
		}
	}
	if f.playerColumn() < 0 || !f.Has(Score) && !f.Has(Event) && !f.Has(Status) {
		return f.headerError("only the columns that map names are used, so it must name a player or a name, and a score or an event; %s", f.listColumns())
	}
	return nil
}

// headerError refuses the header, or the first line if there is none.
func (f *File) headerError(format string, args ...any) *Refusal {
	return lineError(max(f.header.line, f.head[0].line), format, args...)
}

func (f *File) listColumns() string {
	if f.header.cells == nil {
		return "the file has no header, and its columns are #1 to #" + strconv.Itoa(f.width())
	}
	return "the columns are " + list(f.header.filled())
}
