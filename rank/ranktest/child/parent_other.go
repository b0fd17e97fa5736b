//go:build !linux

package child

import (
	"os/exec"
	"syscall"
)

// dieWithParent has nothing to ask of this system: only its owner ends a child.
func dieWithParent(*exec.Cmd, syscall.Signal) {}
