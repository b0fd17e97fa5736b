//go:build !linux

package child

import (
	"os/exec"
	"syscall"
)

// dieWithParent does nothing, because only Linux signals a child when its parent dies.
func dieWithParent(*exec.Cmd, syscall.Signal) {}
