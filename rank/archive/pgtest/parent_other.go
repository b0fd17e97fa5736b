//go:build !linux

package pgtest

import "syscall"

// dieWithParent has nothing to ask of this system: only cleanup ends the server.
func dieWithParent() *syscall.SysProcAttr { return new(syscall.SysProcAttr) }
