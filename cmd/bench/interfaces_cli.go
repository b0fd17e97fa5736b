package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/rankcast/rankcast/cmd/server/servertest"
)

// commands exports the board, imports that into another node, and starts a third on a copy.
func (t *interfaceTimer) commands(ctx context.Context, r *runner) error {
	const via = "Command line"
	other, err := r.deployEmpty(ctx, t.store)
	if err != nil {
		return err
	}
	n := len(t.standings)
	deep := fmt.Sprint(t.board.path, "/entries?offset=", n/2)
	return t.repeat(r.Rounds, func() {
		var dir string
		t.do(func() (err error) { dir, err = r.folder(); return err })
		file, copied := filepath.Join(dir, "board.csv"), filepath.Join(dir, "copy")
		t.time(via, "export", "", t.command(ctx, "export", "arcade", file))
		t.do(func() error {
			exported, err := os.ReadFile(file) //nolint:gosec // the run's own folder
			return errors.Join(err, t.board.verifyExport(bytes.NewBuffer(exported)))
		})

		t.do(func() error { return adminCall(ctx, other.node, http.MethodPut, t.board.path, "{}", nil) })
		t.time(via, "import", fmt.Sprintf("imported %d of %[1]d rows", n), other.command(ctx, "import", "arcade", file))
		t.time(via, "imports", fmt.Sprintf("finished: %d rows, 0 of", n), other.command(ctx, "imports", "arcade"))
		t.time("HTTP", "A page half-way down the imported board", t.pageFrom(n/2), other.request(ctx, http.MethodGet, deep))
		t.time("HTTP", "Empty that board", "", other.request(ctx, http.MethodDelete, t.board.path+"/scores"))
		if t.redis && t.database == nil {
			return // only a folder or a database can be copied
		}

		t.time(via, "copy", "Copied all", t.command(ctx, "copy", "--to-data", copied))
		var restored deployment
		server := scope{root: dir}
		t.time(via, "serve the copy, to its first page", t.pageFrom(n/2), func() (_ []byte, err error) {
			// It generates its other secrets, so that keys has to read the data.
			restored.node, err = server.start(ctx, servertest.Config{Binary: r.Server, Args: []string{"--data", copied}, Env: []string{"RANKCAST_ADMIN_KEY=" + adminKey}})
			if err != nil {
				return nil, err
			}
			return restored.request(ctx, http.MethodGet, deep)()
		})
		t.time(via, "keys, of the copy", "RANKCAST_WRITE_KEY=.", restored.command(ctx, "keys"))
		t.err = errors.Join(t.err, server.cleanUp())
	})
}

// command runs the server's binary with the node's folder, flags and secrets.
func (s *deployment) command(ctx context.Context, args ...string) func() ([]byte, error) {
	return func() ([]byte, error) {
		config := s.node.Config
		cmd := exec.CommandContext(ctx, config.Binary, slices.Concat(args, config.Args, []string{"--addr", s.node.Addr()})...) //nolint:gosec // the run's own server
		cmd.Dir, cmd.Env = config.Dir, config.Env
		return cmd.CombinedOutput()
	}
}

func (s *deployment) request(ctx context.Context, method, path string) func() ([]byte, error) {
	return func() ([]byte, error) {
		var reply bytes.Buffer
		err := adminCall(ctx, s.node, method, path, "", &reply)
		return reply.Bytes(), err
	}
}
