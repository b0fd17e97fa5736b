package servertest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/rankcast/rankcast/rank/ranktest/child"
)

// Nginx is a proxy that runs docs/nginx.conf, with only its addresses changed.
type Nginx struct {
	addr, dir string
	run       *child.Process
}

// StartNginx runs nginx on a free port, in front of two nodes given by host and
// port. The working directory must be inside the module. ctx bounds only the start.
func StartNginx(ctx context.Context, node1, node2 string) (*Nginx, error) {
	config, err := shippedConfig(ctx)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "rankcast-nginx-")
	if err != nil {
		return nil, err
	}
	n := &Nginx{dir: dir}
	config = strings.NewReplacer("node1:8080", node1, "node2:8080", node2).Replace(config)
	if err := child.UntilPortIsFree(func() error { return n.launch(ctx, config) }); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return n, nil
}

// Addr is the proxy's host and port.
func (n *Nginx) Addr() string { return n.addr }

// URL has no trailing slash.
func (n *Nginx) URL() string { return "http://" + n.addr }

// Logs is the access log, then the error log. It is whole once Stop has returned.
func (n *Nginx) Logs() string { return n.run.Output() }

// Stop ends nginx and its workers, and removes its files. It may be called again.
func (n *Nginx) Stop() error { return errors.Join(n.run.Stop(), os.RemoveAll(n.dir)) }

func (n *Nginx) launch(ctx context.Context, config string) (err error) {
	if n.addr, err = freeAddr(); err != nil {
		return err
	}
	path := filepath.Join(n.dir, "nginx.conf")
	config = strings.Replace(config, "listen 8080", "listen "+n.addr, 1)
	if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
		return err
	}
	// Under root, the workers run as another user, who must reach their folders.
	if err := os.Chmod(n.dir, 0o711); err != nil { //nolint:gosec // as above
		return err
	}

	// SIGKILL would leave the workers behind.
	cmd := exec.Command("nginx", "-p", n.dir, "-c", path, "-e", "stderr") //nolint:gosec // our own files
	if n.run, err = child.Start(cmd, syscall.SIGTERM); err != nil {
		return fmt.Errorf("%w; `make test` installs nginx", err)
	}
	// nginx writes its pid file once it listens.
	return n.run.Await(ctx, func(context.Context) bool {
		_, err := os.Stat(filepath.Join(n.dir, "nginx.pid"))
		return err == nil
	})
}

func shippedConfig(ctx context.Context) (string, error) {
	goMod, err := exec.CommandContext(ctx, "go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("finding the module: %w", err)
	}
	config, err := os.ReadFile(filepath.Join(filepath.Dir(string(goMod)), "docs", "nginx.conf"))
	return string(config), err
}

// freeAddr stands in for port 0, which nginx does not take.
func freeAddr() (string, error) {
	listener, err := net.Listen("tcp", anyPort)
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}
