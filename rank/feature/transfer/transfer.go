// Package transfer brings scores into a board from CSV, and takes standings out.
//
// An import checks a whole file before it applies any of it. Each shard counts
// the rows that it has taken in the same op as their scores, so however often
// and wherever a file is sent, each row counts once. An export has each player
// once, however the board moves meanwhile. Both keep the file on disk, so
// memory does not grow with it.
package transfer

import (
	"io"
	"os"
)

// A Spool is a temporary file that only its owner can read.
type Spool struct{ *os.File }

// NewSpool returns an empty one. Where the system allows, it has no name, and
// so does not outlive a crash.
func NewSpool() (Spool, error) {
	file, err := os.CreateTemp("", "rankcast-*")
	if err == nil {
		_ = os.Remove(file.Name()) // Windows refuses until Close
	}
	return Spool{file}, err
}

// Contents reads what has been written so far.
func (s Spool) Contents() (*io.SectionReader, error) {
	size, err := s.Seek(0, io.SeekEnd)
	return io.NewSectionReader(s, 0, size), err
}

// Close frees the file. There is nothing in it to lose.
func (s Spool) Close() {
	_ = s.File.Close()
	_ = os.Remove(s.Name())
}
