package names

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

var caseFolder = cases.Fold() // has no state, so goroutines may share it

// Key returns the same text for names that differ only in letter case, spacing or Unicode form. Accents are significant.
func Key(name string) string {
	if isASCII(name) {
		return singleSpaced(strings.ToLower(name))
	}
	return singleSpaced(norm.NFKD.String(caseFolder.String(norm.NFKD.String(strings.Map(dropInvisible, name)))))
}

// LooseKey is Key without accents. The index stores its results, so a change to it needs a migration.
func LooseKey(name string) string {
	key := Key(name)
	if isASCII(key) {
		return key
	}
	return singleSpaced(plainLetters.Replace(strings.Map(dropAccent, key)))
}

// NearKey is LooseKey without the order of the words, so that "Lee, Ann" has the same as "Ann Lee". The index stores its results too.
func NearKey(name string) string {
	key := LooseKey(name)
	if !strings.ContainsAny(key, " ,") {
		return key
	}
	words := strings.FieldsFunc(key, func(r rune) bool { return r == ' ' || r == ',' })
	slices.Sort(words)
	return strings.Join(words, " ")
}

// plainLetters spells, as people type them, the letters that Unicode does not split into a base and an accent.
var plainLetters = strings.NewReplacer("ø", "o", "ł", "l", "đ", "d", "ð", "d", "ħ", "h", "ı", "i", "æ", "ae", "œ", "oe", "þ", "th", "’", "'")

func dropInvisible(r rune) rune {
	if unicode.In(r, unicode.Cf, unicode.Variation_Selector) {
		return -1
	}
	return r
}

func dropAccent(r rune) rune {
	if unicode.Is(unicode.Mn, r) {
		return -1
	}
	return r
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

func singleSpaced(text string) string { return strings.Join(strings.Fields(text), " ") }

// These bound what the index stores for one player. A search sees no more of a name.
const (
	maxWords     = 16
	maxTextBytes = 400
)

// searchText returns the form in which a search compares and orders names.
func searchText(name string) string { return truncated(LooseKey(name)) }

// lookupText returns the form by which Resolve looks a whole name or id up in the index.
func lookupText(name string) string { return truncated(NearKey(name)) }

func truncated(text string) string { return text[:min(len(text), maxTextBytes)] }

// wordStarts returns where the words of a searchText begin: at its start, after a space, and at a letter
// or digit that follows anything else. So "luc" finds "Jean-Luc", and "42" finds "player_42".
func wordStarts(text string) (starts []int) {
	isWord := func(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }
	previous := ' '
	for i, r := range text {
		if len(starts) < maxWords && (previous == ' ' || isWord(r) && !isWord(previous)) {
			starts = append(starts, i)
		}
		previous = r
	}
	return starts
}
