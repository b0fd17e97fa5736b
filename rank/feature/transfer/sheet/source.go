package sheet

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxRow limits the bytes of a row. After an unclosed quote, encoding/csv would otherwise buffer the whole file.
const maxRow = 1 << 20

const bufferSize = 64 << 10

var errLongRow = errors.New("the row is over the limit")

// A source reads a file as UTF-8, and converts every line ending to \n.
type source struct {
	text    io.Reader
	decoded bool // from another encoding
	afterCR bool
	pending int // bytes read since the last row ended
}

// newSource reads a file in the named encoding, unless a byte-order mark names another.
func newSource(file *io.SectionReader, name string) *source {
	s, decoder := new(source), transform.Transformer(transform.Nop)                    // UTF-8's own decoder would hide invalid bytes
	if encoding, _ := htmlindex.Get(cmp.Or(name, "utf-8")); encoding != unicode.UTF8 { // Options.Check has validated the name
		decoder, s.decoded = encoding.NewDecoder(), true
	}
	s.text = transform.NewReader(bufio.NewReaderSize(io.NewSectionReader(file, 0, file.Size()), bufferSize), unicode.BOMOverride(decoder))
	return s
}

func (s *source) Read(p []byte) (int, error) {
	if s.pending > maxRow {
		return 0, errLongRow
	}
	n, err := s.text.Read(p)
	if s.afterCR || bytes.IndexByte(p[:n], '\r') >= 0 {
		n = s.unifyLineEnds(p[:n])
	}
	s.pending += n
	return n, err
}

func (s *source) unifyLineEnds(p []byte) (n int) {
	for _, c := range p {
		endsCRLF := s.afterCR && c == '\n'
		if s.afterCR = c == '\r'; s.afterCR {
			c = '\n'
		}
		if !endsCRLF {
			p[n] = c
			n++
		}
	}
	return n
}

var usualEncodings = []Choice{
	{"encoding", "windows-1252", "Western European"},
	{"encoding", "windows-1250", "Central European"},
	{"encoding", "windows-1251", "Cyrillic"},
	{"encoding", "shift_jis", "Japanese"},
	{"encoding", "gb18030", "Simplified Chinese"},
	{"encoding", "euc-kr", "Korean"},
	{"encoding", "utf-16", "UTF-16"},
}

// check refuses text that was saved in another encoding than it is read in. ASCII saved as
// UTF-16 is valid UTF-8, so it is recognised by its zero bytes.
func (s *source) check(line int, text string) error {
	switch hasZero := strings.IndexByte(text, 0) >= 0; {
	case s.decoded && (hasZero || strings.ContainsRune(text, utf8.RuneError)):
		return lineError(line, `the text is not in the encoding given; name another, or save the file as "CSV UTF-8" and give none`).Offering(usualEncodings...)
	case hasZero || !utf8.ValidString(text):
		return lineError(line, `the text is not UTF-8; save the file as "CSV UTF-8", or say what it is, as in encoding=windows-1252 or encoding=utf-16`).Offering(usualEncodings...)
	}
	return nil
}
