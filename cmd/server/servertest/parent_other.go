//go:build !linux

package servertest

import "syscall"

// dieWithParent has nothing to ask of this system: only Stop and Kill end a child.
func dieWithParent(syscall.Signal) *syscall.SysProcAttr { return nil }
