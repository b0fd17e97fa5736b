package sheet

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// fold returns a text without its case, spaces, underscores and hyphens.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(text))
}

// A heading is the folded text of a header's cell, without a unit in brackets or a final stop.
type heading string

var headingTail = regexp.MustCompile(`(?:\([^()]*\)|\[[^\[\]]*\]|\p{Sc})?[.:*]?$`)

func headingOf(cell string) heading {
	if len(cell) > 100 {
		return ""
	}
	return heading(headingTail.ReplaceAllString(fold(cell), ""))
}

func (h heading) is(field Field) bool { return h == heading(field) }

// wholly compiles a pattern that must match the whole of a text.
func wholly(pattern string) *regexp.Regexp { return regexp.MustCompile(`^(?:` + pattern + `)$`) }

// Of the columns that could be the player or the score, only those of the first tier that has any are considered.
var (
	playerHeadings = []*regexp.Regexp{
		wholly(`player`),
		wholly(`name|(?:full|display|nick|screen|user|player)name|user|handle|(?:sales)?rep|sales(?:person|man)|` +
			`(?:runner|parkrunner|driver|athlete|golfer|rider|swimmer|competitor|participant|contestant|entrant|student|pupil|` +
			`salesrep|salesperson|seller|agent|employee|person)(?:name)?|` +
			`spieler(?:in)?|teilnehmer(?:in)?|fahrer|läufer|nom|joueur|nombre|jugador|nome|giocatore|naam|speler|名前|氏名|姓名|이름`),
		wholly(`(?:team|member)(?:name)?|mannschaft|équipe|equipo|squadra`),
		wholly(`(?:club|country|nation|noc|squad|school|house|constructor|verein)(?:name)?`),
	}
	scoreHeadings = []*regexp.Regexp{
		wholly(`score`),
		wholly(`(?:total|finals?|net|nett|gross|chip|gun|finish|official|overall|best|high|elapsed|race|sales)?` +
			`(?:score|points?|pts|time|total|amount|sales|revenue|result|marks?|strokes)|tot|(?:score)?topar|` +
			`punkte|pkt|(?:netto|brutto|gesamt)?zeit|gesamt|ergebnis|umsatz|betrag|temps|puntos|tiempo|punti|pontos|punten|tijd|得点|点数|점수`),
	}

	rankHeadings = wholly(`rank|ranking|rk|pos|position|place|pl|(?:overall|final)(?:rank|pos|position|place)|platz|platzierung|rang|rnk|classement|clt|puesto|posición|posizione|posição|plaats|順位`)
	givenNames   = wholly(owners + `(?:first|given)name|first|forename|vorname|pr[ée]nom|voornaam|förnamn|fornavn|imię|名`)
	familyNames  = wholly(owners + `(?:last|family|sur)name|last|nachname|familienname|nomdefamille|(?:primer|segundo)?apellidos?[12]?|cognome|sobrenome|apelido|` +
		`achternaam|efternamn|etternavn|efternavn|nazwisko|姓`)
	timeHeadings   = wholly(`.*(?:time|zeit)|temps|tiempo|tijd`)
	pointHeadings  = wholly(`.*(?:points|punkte)|pts|pkt|puntos|punti|pontos|punten`)
	strokeHeadings = wholly(`.*strokes`)
	parHeadings    = wholly(`(?:score)?(?:to)?par`)
)

const nameTier = 2

// owners may start the heading of a part of a name.
const owners = `(?:player|runner|athlete|student|participant|employee)?`

func (h heading) playerTier() int { return h.tier(playerHeadings) }
func (h heading) scoreTier() int  { return h.tier(scoreHeadings) }

// tier counts from 1, and is 0 for a heading that is in none.
func (h heading) tier(tiers []*regexp.Regexp) int { return 1 + slices.IndexFunc(tiers, h.in) }

func (h heading) in(headings *regexp.Regexp) bool { return headings.MatchString(string(h)) }

// ordinaryWords are headings that are one letter from a field, and no slip.
var ordinaryWords = wholly(`county|court|counts|stats|events|even|names|metal|meat|mesa|mega|beta|detail`)

// misspells returns the optional field that a heading is one slip of the fingers from, or "".
func (h heading) misspells() Field {
	for _, field := range []Field{Name, Event, Count, Tiebreak, Status, Details, Meta, Segment, Segments} {
		if h != "" && h[0] == field[0] && oneEditApart(string(h), string(field)) && !h.in(ordinaryWords) && !endsWithDigit(string(h)) {
			return field
		}
	}
	return ""
}

// oneEditApart reports whether one letter was added, dropped or changed, or two neighbours were swapped.
func oneEditApart(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return max(len(a), len(b)) == 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}
