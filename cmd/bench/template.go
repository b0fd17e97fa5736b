package main

import (
	"bytes"
	"cmp"
	"math/rand/v2"
	"strings"
	"sync/atomic"
)

// A template is a stream's encoded request. Its placeholders are overwritten in place, because building each request
// would slow the load generator.
type template struct {
	stream
	request                                    []byte
	playerFields, numbers, tenths, ids, tokens [][]byte
	players                                    []int // the players in the current request
}

// lastID numbers the retry ids, so that they are unique across streams.
var lastID atomic.Int64

// The marks that hold the placeholders' places in an encoded request.
var playerMark, numberMark, tenthMark, idMark = mark("#"), mark("!"), mark("^"), mark("~~")

func mark(symbol string) string { return strings.Repeat(symbol, playerDigits) }

func (s stream) expand(text string) string {
	return strings.NewReplacer("{player}", cmp.Or(s.board.prefix, "p")+playerMark, "{number}", numberMark, "{tenth}", tenthMark, "{id}", idMark).Replace(text)
}

// template returns the stream's HTTP request.
func (s stream) template() *template {
	bearer := writeKey
	if s.token != nil {
		bearer = strings.Repeat("*", len(s.token(0)))
	}
	f := s.templateOf(encode(s.addr, "Bearer "+bearer, s.method, s.expand(s.board.path+s.path), s.expand(s.body)))
	if s.token != nil {
		f.tokens = find(f.request, bearer)
	}
	return f
}

func (s stream) templateOf(request []byte) *template {
	f := &template{s, request, find(request, playerMark), find(request, numberMark), find(request, tenthMark), find(request, idMark), nil, nil}
	f.players = make([]int, max(1, len(f.playerFields)))
	return f
}

// next fills in and returns the next request. Each player comes from a separate range, so that none appears twice.
func (f *template) next() []byte {
	slice := cmp.Or(f.among, len(f.board.scores)) / len(f.players)
	for i := range f.players {
		f.players[i] = f.from + i*slice + rand.IntN(slice)
	}
	for i, field := range f.playerFields {
		fill(field, int64(f.players[i]))
	}
	for _, field := range f.numbers {
		fill(field, int64(f.players[0]))
	}
	for _, field := range f.tenths {
		fill(field, int64(f.players[0]/10))
	}
	for _, field := range f.ids {
		fill(field, lastID.Add(1))
	}
	for _, field := range f.tokens {
		copy(field, f.token(f.players[0]))
	}
	return f.request
}

// find returns the slices of request that hold the placeholder.
func find(request []byte, placeholder string) (fields [][]byte) {
	for {
		at := bytes.Index(request, []byte(placeholder))
		if at < 0 {
			return fields
		}
		fields, request = append(fields, request[at:at+len(placeholder)]), request[at+len(placeholder):]
	}
}

// fill writes n over field, with leading zeros.
func fill(field []byte, n int64) {
	for i := len(field) - 1; i >= 0; i, n = i-1, n/10 {
		field[i] = '0' + byte(n%10)
	}
}
