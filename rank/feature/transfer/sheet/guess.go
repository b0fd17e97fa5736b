package sheet

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A guesser works out the layout of a file that has no map.
type guesser struct {
	*File
	headings []heading // by column; empty for one that is ignored
	skip     []bool    // by column: it is ignored
}

// guessFields sets the layout from the headings. It refuses a file in which they leave any doubt.
func (f *File) guessFields() error {
	g := guesser{File: f, skip: f.ignored(), headings: make([]heading, f.width())}
	for column, cell := range f.header.cells {
		if !g.skip[column] {
			g.headings[column] = headingOf(cell)
		}
	}
	optional := g.guessOptional()
	doubt := cmp.Or(g.guessPlayer(), g.guessScore(), g.guessTeam())
	g.guessRank()
	slices.SortStableFunc(f.order, func(a, b int) int { return slices.Index(fields, f.fields[a]) - slices.Index(fields, f.fields[b]) })
	switch {
	case doubt == "":
		return cmp.Or(optional, g.checkSpelling())
	case f.playerColumn() < 0 || len(f.scores) == 0:
		return f.headerError("%s; %s. Say which is which, as in map=name:#1 map=score:#2", doubt, f.listColumns())
	default:
		return f.headerError("%s; %s. Say which is which, as in %s", doubt, f.listColumns(), f.mapToTry())
	}
}

var plainWord = wholly(`[\pL\d._-]+`)

// mapToTry writes the layout as parameters. It gives a position in place of a heading that a shell would split.
func (f *File) mapToTry() string {
	var parameters []string
	for _, column := range f.order[:min(len(f.order), maxMappings)] {
		reference := f.reference(column)
		if !plainWord.MatchString(reference) {
			reference = positionName(column)
		}
		parameters = append(parameters, "map="+string(f.fields[column])+":"+reference)
	}
	return strings.Join(parameters, " ")
}

// unused returns the columns that have no field yet, and whose headings pass a test.
func (g guesser) unused(test func(heading) bool) (columns []int) {
	for column, h := range g.headings {
		if !g.skip[column] && g.field(column) == "" && test(h) {
			columns = append(columns, column)
		}
	}
	return columns
}

func (g guesser) named(field Field) []int {
	return g.unused(func(h heading) bool { return h.is(field) })
}

// firstTier returns the unused columns of the first tier that has any.
func (g guesser) firstTier(tiers int, tierOf func(heading) int) []int {
	for tier := 1; tier <= tiers; tier++ {
		if columns := g.unused(func(h heading) bool { return tierOf(h) == tier }); columns != nil {
			return columns
		}
	}
	return nil
}

func (g guesser) useAll(columns []int, field Field) {
	for _, column := range columns {
		g.use(column, field)
	}
}

// guessOptional gives their fields to the columns that are named after one.
func (g guesser) guessOptional() (err error) {
	optional := []Field{Status, ID, At, Meta, Segment, Segments}
	if s := g.target.Settings; g.named(Event) != nil && (s != nil && len(s.Events) > 0 || g.firstTier(len(scoreHeadings), heading.scoreTier) == nil) {
		optional = append(optional, Event, Count) // otherwise an event is a race or a meeting
	}
	if columns := g.named(Details); columns != nil && !slices.ContainsFunc(g.samples(columns[0]), func(cell string) bool { return cell[0] != '{' }) {
		optional = append(optional, Details) // otherwise they are remarks
	}
	for _, field := range optional {
		columns := g.named(field)
		if len(columns) > 1 {
			err = g.headerError("there are two columns called %s; remove one", field)
		}
		g.useAll(columns[:min(len(columns), 1)], field)
	}
	g.useAll(g.tiebreakColumns(), Tiebreak)
	return err
}

// guessRank chooses the column of ranks. After the player, as in a league table, Pl stands for games played.
func (g guesser) guessRank() {
	for _, column := range g.unused(func(h heading) bool { return h.in(rankHeadings) }) {
		if g.headings[column] != "pl" || column < g.playerColumn() {
			g.use(column, Rank)
			return
		}
	}
}

// tiebreakColumns returns the columns whose headings start with tiebreak, or else are the names of the board's tie-breaks.
func (g guesser) tiebreakColumns() []int {
	prefixed := g.unused(func(h heading) bool { return strings.HasPrefix(string(h), string(Tiebreak)) })
	if g.target.Settings == nil {
		return prefixed
	}
	var byName []int
	for _, t := range g.target.Settings.Tiebreak {
		name := headingOf(t.Name)
		columns := g.unused(func(h heading) bool {
			return name != "" && (h == heading(Tiebreak)+name || h == name && prefixed == nil && !h.is(Score) && h.playerTier() == 0)
		})
		if len(columns) != 1 || slices.Contains(byName, columns[0]) {
			return prefixed
		}
		byName = append(byName, columns[0])
	}
	if byName == nil {
		return prefixed
	}
	return byName
}

// guessPlayer chooses the columns that say whose a score is, and returns any doubt about them.
func (g guesser) guessPlayer() (doubt string) {
	if ids := g.named(Player); ids != nil {
		names := g.named(Name)
		g.use(ids[0], Player)
		g.useAll(names[:min(len(names), 1)], Name)
		return cmp.Or(g.doubtOf(ids, "the player"), g.doubtOf(names, "the name"))
	}
	names := g.unused(func(h heading) bool { return h.playerTier() == nameTier })
	given, family := g.nameParts(givenNames), g.nameParts(familyNames)
	switch {
	case len(given) == 1 && len(family) > 0 && names == nil:
		g.useAll(slices.Concat(given, family), Name)
	case len(given) <= 1 && (len(given) == 0) != (len(family) == 0) && len(names) == 1 && !g.includes(names[0], slices.Concat(given, family)[0]):
		g.useAll(slices.Concat(given, names, family), Name) // as in Name,Surname or Vorname,Name
	default:
		return g.choosePlayer(g.firstTier(len(playerHeadings), heading.playerTier))
	}
	return ""
}

// nameParts returns the columns of text with some headings. A First or a Last of numbers counts places or gives a round.
func (g guesser) nameParts(headings *regexp.Regexp) []int {
	return slices.DeleteFunc(g.ofKind(KindText), func(column int) bool { return !g.headings[column].in(headings) })
}

// includes reports whether, in most of the first rows, one column has the text of another, as a whole name has its parts.
func (g guesser) includes(whole, part int) bool {
	balance := 0
	for _, r := range g.head {
		switch {
		case r.line <= g.header.lastLine || r.cell(part) == "":
		case strings.Contains(fold(r.cell(whole)), fold(r.cell(part))):
			balance++
		default:
			balance--
		}
	}
	return balance > 0
}

func (g guesser) choosePlayer(candidates []int) (doubt string) {
	if candidates != nil {
		g.use(candidates[0], Name)
		return g.doubtOf(candidates, "the player")
	}
	if texts := g.ofKind(KindText); len(texts) > 0 {
		g.use(texts[0], Name)
	}
	return "no heading says which column is the player"
}

var teamHeadings = wholly(`(?:team|clan|guild)(?:name|id)?|mannschaft|équipe|equipo|squadra`)

// guessTeam is guessPlayer for the team, on a board that has teams. It comes later, as Team may be the player.
func (g guesser) guessTeam() (doubt string) {
	if s := g.target.Settings; s == nil || !s.HasTeams() {
		return ""
	}
	candidates := g.unused(func(h heading) bool { return h.in(teamHeadings) })
	g.useAll(candidates[:min(len(candidates), 1)], Team)
	return g.doubtOf(candidates, "the team")
}

// guessScore is guessPlayer for the score.
func (g guesser) guessScore() (doubt string) {
	candidates := g.firstTier(len(scoreHeadings), heading.scoreTier)
	if len(candidates) > 1 { // a Time may be the time of day, and a Result a word
		numeric := g.ofKind(KindNumber, KindTime)
		if left := slices.DeleteFunc(slices.Clone(candidates), func(column int) bool { return !slices.Contains(numeric, column) }); len(left) > 0 {
			candidates = left
		}
	}
	switch {
	case g.Has(Event):
		g.useAll(g.named(Score), Score)
		return g.doubtOf(g.scores, "the score")
	case candidates != nil:
		g.use(candidates[0], Score)
		return g.doubtOf(candidates, "the score")
	}
	if numeric := g.ofKind(KindNumber, KindTime); len(numeric) > 0 { // suggest the last, with any other rounds of the same name
		last := numeric[len(numeric)-1]
		stem := func(column int) string { return strings.TrimRightFunc(string(g.headings[column]), unicode.IsDigit) }
		g.useAll(slices.DeleteFunc(numeric, func(column int) bool {
			return column != last && (g.headings[column] == "" || stem(column) != stem(last))
		}), Score)
	}
	return "no heading says which column is the score"
}

// ofKind returns the unused columns, other than ranks, whose samples are of one of the kinds.
func (g guesser) ofKind(kinds ...Kind) []int {
	return slices.DeleteFunc(g.unused(func(h heading) bool { return !h.in(rankHeadings) }), func(column int) bool { return !slices.Contains(kinds, g.kind(column)) })
}

func (g guesser) doubtOf(candidates []int, role string) string {
	if len(candidates) < 2 {
		return ""
	}
	return "any of " + list(g.titles(candidates)) + " could be " + role
}

// checkSpelling refuses an unused column that looks like a misspelt field, because its values would be lost unnoticed.
func (g guesser) checkSpelling() error {
	for _, column := range g.unused(func(h heading) bool { return !slices.Contains(fields, Field(h)) }) {
		if field := g.headings[column].misspells(); field != "" {
			return g.headerError("unknown column %.64q; if it is %s, rename it, or else leave it out with ignore=%s", g.title(column), field, g.reference(column)).
				Offering(Choice{"ignore", g.reference(column), "Leave the column out"})
		}
	}
	return nil
}
