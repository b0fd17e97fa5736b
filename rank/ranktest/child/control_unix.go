//go:build unix

package child

import (
	"os/exec"
	"syscall"
)

// Pause suspends the process. Its sockets stay open.
func (p *Process) Pause() error { return p.Signal(syscall.SIGSTOP) }

// Resume undoes Pause.
func (p *Process) Resume() error { return p.Signal(syscall.SIGCONT) }

// RunAs makes cmd run with id as its user and its group. Only root may start such a command.
func RunAs(cmd *exec.Cmd, id uint32) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: id, Gid: id}}
}
