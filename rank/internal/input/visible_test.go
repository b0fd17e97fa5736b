package input_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/internal/input"
)

func TestVisibleTextTakesRealNames(t *testing.T) {
	t.Parallel()
	for _, name := range []string{
		"Ann", "O'Neil-Smith Jr.", "7", "?", "Zoe\u0308", "Nguyễn", "李\u3000明", "김민준", "\u1100\u1161", "שָׂרָה", "مُحَمَّد", "⠁⠝⠝\u2800⠃",
		"علی\u200cرضا", // Persian, with a non-joiner
		"ශ්\u200dරී",   // Sinhala, with a joiner
		"សុខ\u200bសាន", // Khmer, with a zero-width space between words
		"ᠨᠠᠷ\u180eᠠ",   // Mongolian, with a vowel separator
		"葛\U000e0100",  // with an ideographic variation selector
		"👩🏽\u200d🚀", "❤\ufe0f", "1\ufe0f\u20e3", "🇰🇷",
		"🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f", // the flag of Scotland
		"\U0001fae9", // an emoji of Unicode 16
	} {
		require.NoError(t, input.CheckVisibleText("name", name, 100), "%+q", name)
	}
}

func TestVisibleTextRefusesBlanks(t *testing.T) {
	t.Parallel()
	// The first and last of each range: Unicode's default-ignorable code points, then spaces, marks and blank symbols.
	for _, span := range [][2]rune{
		{0xad, 0xad},
		{0x34f, 0x34f},
		{0x115f, 0x1160},
		{0x17b4, 0x17b5},
		{0x180b, 0x180f},
		{0x200b, 0x200d},
		{0x2060, 0x2065},
		{0x206a, 0x206f},
		{0x3164, 0x3164},
		{0xfe00, 0xfe0f},
		{0xfeff, 0xfeff},
		{0xffa0, 0xffa0},
		{0xfff0, 0xfff8},
		{0x1bca0, 0x1bca3},
		{0x1d173, 0x1d17a},
		{0xe0000, 0xe0fff},
		{0xa0, 0xa0},
		{0x2000, 0x200a},
		{0x3000, 0x3000},
		{0x300, 0x36f},
		{0x20dd, 0x20e0},
		{0x93e, 0x940},
		{0x2800, 0x2800},
		{0xfff9, 0xfffc},
		{0x13441, 0x13442},
		{0x1d159, 0x1d159},
		{0xe000, 0xe000},
		{0xfffe, 0xffff},
	} {
		for r := span[0]; r <= span[1]; r++ {
			for _, name := range []string{string(r), string(r) + " \u200b" + string(r)} {
				require.ErrorContains(t, input.CheckVisibleText("name", name, 100), "name would show as a blank", "%+q", name)
			}
		}
	}
}

func TestVisibleTextRefusesWhatReordersIt(t *testing.T) {
	t.Parallel()
	for _, r := range "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\u2028\u2029" {
		require.ErrorContains(t, input.CheckVisibleText("name", "An"+string(r)+"n", 100), fmt.Sprintf("name holds %U", r))
	}
}
