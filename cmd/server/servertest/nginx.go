package servertest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/rankcast/rankcast/rank/ranktest/child"
)

// Nginx is a proxy that runs docs/nginx.conf, with only its addresses changed.
// An nginx that cannot keep looking up names runs it without "resolve", as the file advises.
type Nginx struct {
	addr, proxyAddr, dir string
	run                  *child.Process
}

// StartNginx runs nginx on a free port, in front of two nodes given by host and
// port. The working directory must be inside the module. ctx bounds only the start.
func StartNginx(ctx context.Context, node1, node2 string) (*Nginx, error) {
	return StartNginxWithDNS(ctx, "127.0.0.1", node1, node2) // addresses need no look-up
}

// StartNginxWithDNS is StartNginx for nodes whose names a DNS server knows.
func StartNginxWithDNS(ctx context.Context, dns, node1, node2 string) (*Nginx, error) {
	config, err := shippedConfig(ctx)
	if err != nil {
		return nil, err
	}
	if !NginxResolves(ctx) {
		config = strings.ReplaceAll(config, " resolve ", " ")
	}
	dir, err := os.MkdirTemp("", "rankcast-nginx-")
	if err != nil {
		return nil, err
	}
	n := &Nginx{dir: dir}
	config = strings.NewReplacer("node1:8080", node1, "node2:8080", node2, "127.0.0.11", dns).Replace(config)
	if err := child.UntilPortIsFree(func() error { return n.launch(ctx, config) }); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return n, nil
}

// NginxResolves reports whether the installed nginx is 1.27.3 or later, and so can keep looking up a server's name.
func NginxResolves(ctx context.Context) bool {
	out, _ := exec.CommandContext(ctx, "nginx", "-v").CombinedOutput() // starting a missing nginx says that it is missing
	version := make([]int, 3)
	_, err := fmt.Sscanf(string(out), "nginx version: nginx/%d.%d.%d", &version[0], &version[1], &version[2])
	return err == nil && slices.Compare(version, []int{1, 27, 3}) >= 0
}

// ProxyURL is where a proxy in front of nginx connects.
func (n *Nginx) ProxyURL() string { return "http://" + n.proxyAddr }

// Addr is the proxy's host and port.
func (n *Nginx) Addr() string { return n.addr }

// URL has no trailing slash.
func (n *Nginx) URL() string { return "http://" + n.addr }

// Logs is the access log, then the error log. It is whole once Stop has returned.
func (n *Nginx) Logs() string { return n.run.Output() }

// Stop ends nginx and its workers, and removes its files. It may be called again.
func (n *Nginx) Stop() error { return errors.Join(n.run.Stop(), os.RemoveAll(n.dir)) }

func (n *Nginx) launch(ctx context.Context, config string) (err error) {
	proxyPort := child.RandomPort() // nginx cannot listen on port 0
	n.addr, n.proxyAddr = "127.0.0.1:"+child.RandomPort(), "127.0.0.1:"+proxyPort
	path := filepath.Join(n.dir, "nginx.conf")
	config = strings.NewReplacer("listen 8080", "listen "+n.addr, "listen 8180", "listen "+n.proxyAddr, "^8180 ", "^"+proxyPort+" ").Replace(config)
	if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
		return err
	}
	// Under root, the workers run as another user, who must reach their folders.
	if err := os.Chmod(n.dir, 0o711); err != nil { //nolint:gosec // as above
		return err
	}

	// SIGKILL would leave the workers behind.
	cmd := exec.Command("nginx", "-p", n.dir, "-c", path, "-e", "stderr", "-g", workerUser()) //nolint:gosec // our own files
	if n.run, err = child.Start(cmd, syscall.SIGTERM); err != nil {
		return fmt.Errorf("%w; `make test` installs nginx", err)
	}
	// nginx writes its pid file once it listens.
	return n.run.Await(ctx, func(context.Context) bool {
		_, err := os.Stat(filepath.Join(n.dir, "nginx.pid"))
		return err == nil
	})
}

// workerUser names nobody's group under root, as some builds of nginx assume a name that Debian lacks.
func workerUser() string {
	if nobody, err := user.Lookup("nobody"); err == nil && os.Geteuid() == 0 {
		if group, err := user.LookupGroupId(nobody.Gid); err == nil {
			return "user nobody " + group.Name + ";"
		}
	}
	return ""
}

func shippedConfig(ctx context.Context) (string, error) {
	goMod, err := exec.CommandContext(ctx, "go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("finding the module: %w", err)
	}
	config, err := os.ReadFile(filepath.Join(filepath.Dir(string(goMod)), "docs", "nginx.conf"))
	return string(config), err
}
