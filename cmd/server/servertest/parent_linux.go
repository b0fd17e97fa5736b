package servertest

import "syscall"

// dieWithParent ends a child even if its parent panics or is killed.
func dieWithParent(signal syscall.Signal) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: signal}
}
