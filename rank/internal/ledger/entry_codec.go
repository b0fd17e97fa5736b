package ledger

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// An entry's record is its length, a word of bits, the time received, the distance from that to its
// At, and then each text that is not empty, after its length. The word has a bit for each of the
// entry's flags, and then one for each of its texts. Their order is a stored format.

func (e *Entry) flags() [4]*bool { return [...]*bool{&e.Dated, &e.Struck, &e.Edited, &e.forgotten} }

// flatFields holds as text the fields of an entry that are not.
type flatFields struct {
	by, segments, details, fields string // by is empty for ByKey, which most entries have
	corrects                      CorrectedSlot
}

func (e *Entry) texts(flat *flatFields) [19]*string {
	return [...]*string{
		(*string)(&e.Score), &e.ID, &flat.by, (*string)(&e.Tiebreak), &flat.segments, &e.Event, (*string)(&e.Count), &e.Import, &e.Key,
		&e.Match, (*string)(&e.Start), &e.Status, &flat.details, &flat.fields,
		&flat.corrects.Window, &flat.corrects.Period, &flat.corrects.Segment, &e.Leaves, &e.Team,
	}
}

func (e *Entry) appendRecord(record []byte) []byte {
	flat := flatFields{segments: strings.Join(e.Segments, "\x00"), details: string(e.Details)}
	if e.By != ByKey {
		flat.by = e.By
	}
	if e.Corrects != nil {
		flat.corrects = *e.Corrects
	}
	if len(e.Fields) > 0 {
		var pairs []byte
		for _, name := range slices.Sorted(maps.Keys(e.Fields)) {
			pairs = appendText(appendText(pairs, name), e.Fields[name])
		}
		flat.fields = string(pairs)
	}
	flags, texts, bits := e.flags(), e.texts(&flat), uint64(0)
	for i, flag := range flags {
		if *flag {
			bits |= 1 << i
		}
	}
	for i, text := range texts {
		if *text != "" {
			bits |= 1 << (len(flags) + i)
		}
	}
	body := binary.AppendUvarint(make([]byte, 0, 128), bits)
	body = binary.AppendVarint(binary.AppendVarint(body, e.Received.UnixNano()), e.Received.UnixNano()-e.At.UnixNano())
	for _, text := range texts {
		if *text != "" {
			body = appendText(body, *text)
		}
	}
	return append(binary.AppendUvarint(record, uint64(len(body))), body...)
}

// parse sets the entry from its record, without the length.
func (e *Entry) parse(body string) {
	r := reader(body)
	bits, received := r.uvarint(), r.varint()
	*e = Entry{Received: time.Unix(0, received).UTC(), At: time.Unix(0, received-r.varint()).UTC()}
	for _, flag := range e.flags() {
		*flag, bits = bits&1 != 0, bits>>1
	}
	var flat flatFields
	for _, text := range e.texts(&flat) {
		if bits&1 != 0 {
			*text = r.text()
		}
		bits >>= 1
	}
	if e.By = cmp.Or(flat.by, ByKey); flat.segments != "" {
		e.Segments = strings.Split(flat.segments, "\x00")
	}
	if flat.details != "" {
		e.Details = jsontext.Value(flat.details)
	}
	if flat.corrects.Window != "" {
		e.Corrects = new(flat.corrects)
	}
	if flat.fields != "" {
		e.Fields = map[string]string{}
	}
	for pairs := reader(flat.fields); pairs != ""; {
		name := pairs.text()
		e.Fields[name] = pairs.text()
	}
}

func appendText(record []byte, text string) []byte {
	return append(binary.AppendUvarint(record, uint64(len(text))), text...)
}

// A reader is the rest of a record that this package wrote.
type reader string

// uvarint is binary.Uvarint for a string, which spares a copy of each record.
func (r *reader) uvarint() (n uint64) {
	for i := range len(*r) {
		b := (*r)[i]
		if n |= uint64(b&0x7f) << (7 * i); b < 0x80 {
			*r = (*r)[i+1:]
			return n
		}
	}
	*r = ""
	return 0
}

func (r *reader) varint() int64 {
	zigzag := r.uvarint()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

func (r *reader) text() (text string) {
	length := r.uvarint()
	text, *r = string((*r)[:length]), (*r)[length:]
	return text
}
