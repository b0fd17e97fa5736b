// Package servertest runs the real server, and nginx in front of it, as child
// processes on loopback, for the end-to-end tests and the benchmark. A start
// returns once the child serves, and a stop once it is gone. On Linux no child
// outlives its parent.
package servertest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/rankcast/rankcast/rank/ranktest/child"
)

// anyPort has the system choose a free one.
const anyPort = "127.0.0.1:0"

// Build compiles the server into dir, with flags such as "-race", and returns
// the binary's path. The working directory must be inside the module.
func Build(ctx context.Context, dir string, flags ...string) (string, error) {
	binary := filepath.Join(dir, "rankcast")
	args := slices.Concat([]string{"build", "-o", binary}, flags, []string{"github.com/rankcast/rankcast/cmd/server"})
	if out, err := exec.CommandContext(ctx, "go", args...).CombinedOutput(); err != nil { //nolint:gosec // the caller's own flags
		return "", fmt.Errorf("building the server: %w\n%s", err, out)
	}
	return binary, nil
}

// A Config says how to run a node.
type Config struct {
	Binary string   // an absolute path
	Dir    string   // the working directory, and so the home of the default data folder
	Args   []string // all flags but --addr
	Env    []string // "NAME=value"; the parent's own RANKCAST_ variables are not inherited
}

// A Node is a server that keeps its port across restarts. Stop, Kill and
// Restart must not overlap each other; the rest may be called at any time.
type Node struct {
	// Config may be changed before a Restart.
	Config Config
	addr   string

	mu   sync.Mutex
	runs []*child.Process
}

// Start runs a node on a free port, and returns once /readyz says that it
// serves. If it does not, the error holds its log. ctx bounds only the start.
func Start(ctx context.Context, config Config) (*Node, error) {
	if config.Dir == "" {
		return nil, errors.New("a node needs a Dir, so that it leaves no data among the source")
	}
	n := &Node{Config: config}
	addr, err := n.launch(ctx, anyPort)
	if err != nil {
		return nil, err
	}
	n.addr = addr
	return n, nil
}

// Addr is the node's host and port.
func (n *Node) Addr() string { return n.addr }

// URL has no trailing slash.
func (n *Node) URL() string { return "http://" + n.addr }

// PID is the process id of the latest run.
func (n *Node) PID() int { return n.latest().PID() }

// Stdout is what the latest run has printed for its user.
func (n *Node) Stdout() string { return n.latest().Stdout() }

// Logs is what all runs have written to standard error.
func (n *Node) Logs() string {
	n.mu.Lock()
	defer n.mu.Unlock()
	var logs strings.Builder
	for _, run := range n.runs {
		logs.WriteString(run.Stderr())
	}
	return logs.String()
}

// Stop sends SIGTERM and waits. It fails unless the node ended with status 0.
func (n *Node) Stop() error { return n.latest().Stop() }

// Kill sends SIGKILL and waits. It does nothing to a node that has ended.
func (n *Node) Kill() { n.latest().Kill() }

// Restart kills the node if it is running, and starts it on the same port.
func (n *Node) Restart(ctx context.Context) error {
	n.Kill()
	return child.UntilPortIsFree(func() error {
		_, err := n.launch(ctx, n.addr)
		return err
	})
}

func (n *Node) latest() *child.Process {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.runs[len(n.runs)-1]
}

// printedAddr requires a character after the port, so that it cannot match a port that is only partly printed.
var printedAddr = regexp.MustCompile(`http://(127\.0\.0\.1:\d+)\D`)

// loggedAddr finds the address of a node whose log is JSON, which prints nothing else.
var loggedAddr = regexp.MustCompile(`"msg":"serving","addr":"http://(127\.0\.0\.1:\d+)"`)

// launch starts the process. It probes /readyz only after the node has printed its address, because until then another
// program could answer on that port.
func (n *Node) launch(ctx context.Context, listen string) (addr string, err error) {
	cmd := exec.Command(n.Config.Binary, slices.Concat(n.Config.Args, []string{"--addr", listen})...) //nolint:gosec // the caller's own server
	cmd.Dir = n.Config.Dir
	inherited := slices.DeleteFunc(cmd.Environ(), func(v string) bool { return strings.HasPrefix(v, "RANKCAST_") })
	cmd.Env = slices.Concat(inherited, n.Config.Env)

	run, err := child.Start(cmd, syscall.SIGKILL)
	if err != nil {
		return "", err
	}
	n.mu.Lock()
	n.runs = append(n.runs, run)
	n.mu.Unlock()

	err = run.Await(ctx, func(ctx context.Context) bool {
		printed := printedAddr.FindStringSubmatch(run.Stdout())
		if printed == nil {
			printed = loggedAddr.FindStringSubmatch(run.Stderr())
		}
		if printed == nil {
			return false
		}
		addr = printed[1]
		return isReady(ctx, addr)
	})
	return addr, err
}

var probe = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

func isReady(ctx context.Context, addr string) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+addr+"/readyz", nil)
	if err != nil {
		return false
	}
	reply, err := probe.Do(request)
	if err != nil {
		return false
	}
	defer reply.Body.Close()
	return reply.StatusCode == http.StatusOK
}
