package servertest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	// patience bounds a start or a stop. It is long, since a loaded machine is no fault.
	patience     = 2 * time.Minute
	pollInterval = 2 * time.Millisecond

	// anyPort has the system choose a free one.
	anyPort = "127.0.0.1:0"
)

var errPortTaken = errors.New("the port is taken")

// A process is one run of a child.
type process struct {
	cmd            *exec.Cmd
	stdout, stderr output
	exited         chan struct{}
	err            error // how it ended, once exited is closed
}

// spawn starts cmd, which gets the signal orphaned if this process dies first.
func spawn(cmd *exec.Cmd, orphaned syscall.Signal) (*process, error) {
	p := &process{cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = &p.stdout, &p.stderr, dieWithParent(orphaned)

	started := make(chan error)
	go func() {
		defer close(p.exited)
		// To Linux the parent is the thread, so it must live as long as the child.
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

// await returns once ready says so. If it fails, the process has ended.
func (p *process) await(ctx context.Context, ready func(context.Context) bool) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for !ready(ctx) {
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			_ = p.stop() // the cause is ctx
			return p.failure("did not become ready", ctx.Err())
		case <-p.exited:
			cause := errors.New(p.cmd.ProcessState.String())
			if strings.Contains(strings.ToLower(p.stderr.String()), "already in use") {
				cause = errPortTaken
			}
			return p.failure("ended as it started", cause)
		}
	}
	return nil
}

func (p *process) stop() error {
	_ = p.cmd.Process.Signal(syscall.SIGTERM) // fails only if it has ended already
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.kill()
	}
	if p.err != nil {
		return p.failure("did not end cleanly", p.err)
	}
	return nil
}

func (p *process) kill() {
	_ = p.cmd.Process.Signal(os.Kill) // fails only if it has ended already
	<-p.exited
}

func (p *process) failure(what string, cause error) error {
	return fmt.Errorf("%s %s: %w\n%s", filepath.Base(p.cmd.Path), what, cause, p.stderr.String())
}

// untilPortIsFree repeats start while it loses its port, as any socket on the
// machine may be given one that nobody holds for a moment.
func untilPortIsFree(start func() error) error {
	const attempts, pause = 20, 250 * time.Millisecond
	err := start()
	for i := 1; i < attempts && errors.Is(err, errPortTaken); i++ {
		time.Sleep(pause)
		err = start()
	}
	return err
}

// output can be read while a child writes to it.
type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}
