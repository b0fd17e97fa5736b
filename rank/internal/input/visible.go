package input

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rankcast/rankcast/rank/internal/fault"
)

// blankGlyphs are letters and symbols that fonts draw as empty space, though Unicode gives them no property that says so:
// the blank Braille pattern, the object replacement character, the two Egyptian blanks and the null notehead.
const blankGlyphs = "\u2800\ufffc\U00013441\U00013442\U0001d159"

// isVisible reports whether a character draws something by itself. One that is
// newer than Go's Unicode tables, such as a recent emoji, counts as visible.
func isVisible(r rune) bool {
	return !strings.ContainsRune(blankGlyphs, r) && !unicode.In(r, unicode.Z, unicode.M, unicode.Cc, unicode.Cf, unicode.Co,
		unicode.Other_Default_Ignorable_Code_Point, unicode.Noncharacter_Code_Point)
}

// changesLayout reports whether a character reorders the text around it, or breaks its line.
func changesLayout(r rune) bool { return unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) }

// CheckVisibleText is CheckText for text that an untrusted user chooses and others must be able to read. It allows
// invisible characters next to visible ones, as many scripts and emoji need joiners and variation selectors.
func CheckVisibleText(field, text string, limit int) error {
	if err := CheckText(field, text, limit); err != nil {
		return err
	}
	if i := strings.IndexFunc(text, changesLayout); i >= 0 {
		r, _ := utf8.DecodeRuneInString(text[i:])
		return fault.Invalid.New("%s holds %U, an invisible character that changes the direction of text or breaks the line; type it again without that", field, r)
	}
	if !strings.ContainsFunc(text, isVisible) {
		return fault.Invalid.New("%s would show as a blank; it needs a letter, a digit or a visible symbol", field)
	}
	return nil
}
