// Package tempfile keeps on disk what may be too large for memory.
package tempfile

import (
	"io"
	"os"
)

// A File is a temporary file that only its owner can read.
type File struct{ *os.File }

// New returns an empty file. Where the system allows, it has no name, and so does not outlive a crash.
func New() (File, error) {
	file, err := os.CreateTemp("", "rankcast-*")
	if err == nil {
		_ = os.Remove(file.Name()) // Windows refuses until Close
	}
	return File{file}, err
}

// Contents reads what has been written so far.
func (f File) Contents() (*io.SectionReader, error) {
	size, err := f.Seek(0, io.SeekEnd)
	return io.NewSectionReader(f, 0, size), err
}

// Close deletes the file.
func (f File) Close() {
	_ = f.File.Close()
	_ = os.Remove(f.Name())
}
