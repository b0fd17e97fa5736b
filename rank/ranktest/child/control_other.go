//go:build !unix

package child

import (
	"errors"
	"os/exec"
)

// Pause fails, as only Unix has a signal that suspends a process.
func (*Process) Pause() error { return errors.ErrUnsupported }

// Resume fails, like Pause.
func (*Process) Resume() error { return errors.ErrUnsupported }

// RunAs makes cmd fail to start, as only Unix has numeric user ids.
func RunAs(cmd *exec.Cmd, _ uint32) { cmd.Err = errors.ErrUnsupported }
