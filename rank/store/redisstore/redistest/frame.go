package redistest

import (
	"bufio"
	"bytes"
	"io"
	"strconv"
	"strings"
)

// A frame is one whole command or reply of the Redis protocol.
type frame struct {
	raw   []byte
	words []string // its bulk strings, at any depth
}

func (f *frame) read(r *bufio.Reader) error {
	line, err := r.ReadBytes('\n')
	if err != nil {
		return err
	}
	f.raw = append(f.raw, line...)
	n, _ := strconv.Atoi(string(bytes.TrimSpace(line[1:]))) // used only for the types that have a length

	switch line[0] {
	case '$', '=', '!':
		if n < 0 {
			return nil
		}
		body := make([]byte, n+len("\r\n"))
		_, err = io.ReadFull(r, body)
		f.raw, f.words = append(f.raw, body...), append(f.words, string(body[:n]))
	case '%':
		n *= 2
		fallthrough
	case '*', '>', '~':
		for ; n > 0 && err == nil; n-- {
			err = f.read(r)
		}
	}
	return err
}

func (f *frame) startsWith(word string) bool {
	return len(f.words) > 0 && strings.EqualFold(f.words[0], word)
}

func (f *frame) isError() bool { return f.raw[0] == '-' }

// isCommit recognises the commit script by the number of arguments after its keys.
func (f *frame) isCommit() bool {
	const keyCount, commitArgs = 2, 5
	if !f.startsWith("evalsha") && !f.startsWith("eval") || len(f.words) <= keyCount {
		return false
	}
	keys, _ := strconv.Atoi(f.words[keyCount])
	return len(f.words[keyCount+1:]) == keys+commitArgs
}
