// Package child runs the server processes of tests and of the benchmark. Stopping one
// waits until it has exited, and on Linux none outlives its parent.
package child

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	// waitTimeout bounds a start or a stop. It is long, so that a busy machine fails no test.
	waitTimeout  = 2 * time.Minute
	pollInterval = 2 * time.Millisecond
)

var errPortTaken = errors.New("the port is taken")

// A Process is a child process. It is safe for concurrent use.
type Process struct {
	cmd            *exec.Cmd
	stdout, stderr Log
	exited         chan struct{}
	err            error // how it ended, once exited is closed
}

// Start starts cmd. The child gets the signal onParentDeath if this process dies first.
func Start(cmd *exec.Cmd, onParentDeath syscall.Signal) (*Process, error) {
	p := &Process{cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &p.stdout, &p.stderr
	dieWithParent(cmd, onParentDeath)

	started := make(chan error)
	go func() {
		defer close(p.exited)
		// Linux sends that signal when the parent thread exits, so the thread must outlive the child.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()

		err := cmd.Start()
		started <- err
		if err == nil {
			p.err = cmd.Wait()
		}
	}()
	if err := <-started; err != nil {
		<-p.exited
		return nil, err
	}
	return p, nil
}

// PID is the process id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Stdout is what the child has written to standard output so far.
func (p *Process) Stdout() string { return p.stdout.String() }

// Stderr is what the child has written to standard error so far.
func (p *Process) Stderr() string { return p.stderr.String() }

// Output is Stdout, and then Stderr.
func (p *Process) Output() string { return p.Stdout() + p.Stderr() }

// Await polls ready until it returns true. After an error, the process has ended.
func (p *Process) Await(ctx context.Context, ready func(context.Context) bool) error {
	ctx, cancel := context.WithTimeout(ctx, waitTimeout)
	defer cancel()
	for !ready(ctx) {
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			_ = p.Stop() // the cause is ctx
			return p.failure("did not become ready", ctx.Err())
		case <-p.exited:
			cause := errors.New(p.cmd.ProcessState.String())
			if strings.Contains(strings.ToLower(p.Output()), "already in use") {
				cause = errPortTaken
			}
			return p.failure("ended as it started", cause)
		}
	}
	return nil
}

// Signal sends a signal without waiting. It fails only if the process has already ended.
func (p *Process) Signal(signal os.Signal) error { return p.cmd.Process.Signal(signal) }

// Stop sends SIGTERM and waits. It fails unless the process ended with status 0.
func (p *Process) Stop() error {
	_ = p.Signal(syscall.SIGTERM)
	select {
	case <-p.exited:
	case <-time.After(waitTimeout):
		p.Kill()
	}
	if p.err != nil {
		return p.failure("did not end cleanly", p.err)
	}
	return nil
}

// Kill sends SIGKILL and waits.
func (p *Process) Kill() { p.End(os.Kill) }

// End sends a signal that is sure to end the process, and waits.
func (p *Process) End(signal os.Signal) {
	_ = p.Signal(signal)
	<-p.exited
}

func (p *Process) failure(what string, cause error) error {
	return fmt.Errorf("%s %s: %w\n%s", filepath.Base(p.cmd.Path), what, cause, p.Output())
}

// RandomPort returns a port to try. It is below the ephemeral range, so the
// system gives it to no other socket while its server is down.
func RandomPort() string { return strconv.Itoa(7000 + rand.IntN(25000)) }

// UntilPortIsFree retries start while it fails because another process has taken its port.
func UntilPortIsFree(start func() error) error {
	const attempts, pause = 20, 250 * time.Millisecond
	err := start()
	for i := 1; i < attempts && errors.Is(err, errPortTaken); i++ {
		time.Sleep(pause)
		err = start()
	}
	return err
}

// A Log is a text buffer that is safe for concurrent use.
type Log struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *Log) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *Log) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}
