package main

import (
	"bufio"
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	rankcast "github.com/rankcast/rankcast/web/client"
)

// A caller makes any call with the admin key, and watches a board, in the way of one interface.
type caller struct {
	callsVia, watchesVia string

	call func(method, target, body string) ([]byte, error)

	// watch returns a function that waits until the view matches a regular expression, and one that stops watching.
	watch func(query string) (until func(want string) ([]byte, error), stop func())
}

// callers returns plain HTTP with a socket, and both clients. They last until the runner cleans up.
func (r *runner) callers(ctx context.Context, s *deployment) ([]caller, error) {
	ctx, cancel := context.WithCancel(ctx)
	r.onCleanUp(func() error { cancel(); return nil })
	plain, noPlain := plainCaller(ctx, s)
	inGo, noGo := goCaller(ctx, s)
	inNode, noNode := r.nodeCaller(ctx, s)
	return []caller{plain, inGo, inNode}, errors.Join(noPlain, noGo, noNode)
}

func untilMatch(next func() ([]byte, error)) func(want string) ([]byte, error) {
	return func(want string) ([]byte, error) {
		for pattern := regexp.MustCompile(want); ; {
			if frame, err := next(); err != nil || pattern.Match(frame) {
				return frame, err
			}
		}
	}
}

func plainCaller(ctx context.Context, s *deployment) (caller, error) {
	c, err := dial(ctx, s.node.Addr())
	return caller{
		"HTTP", "Socket",
		func(method, target, body string) ([]byte, error) { return c.send(adminKey, method, target, body) },
		func(query string) (func(string) ([]byte, error), func()) {
			ctx, stop := context.WithTimeout(ctx, ioTimeout)
			v, err := upgrade(ctx, s.node.Addr(), s.board.path+"/live?"+query)
			if err != nil {
				return func(string) ([]byte, error) { return nil, err }, stop
			}
			return untilMatch(v.nextText), stop
		},
	}, err
}

func goCaller(ctx context.Context, s *deployment) (caller, error) {
	c, err := newGoClient(ctx, s.node.Addr(), adminKey)
	board := path.Base(s.board.path)
	call := func(method, target, body string) ([]byte, error) {
		var given struct {
			rankcast.Score
			Scores []rankcast.Score `json:"scores"`
		}
		switch _ = json.Unmarshal([]byte(body), &given); method + " " + target { // only scores use it
		case "POST " + s.board.path + "/scores":
			result, err := c.Submit(ctx, board, given.Score)
			return marshalled(result, err)
		case "POST " + s.board.path + "/scores/batch":
			outcomes, err := c.SubmitAll(ctx, board, given.Scores)
			return marshalled(each(outcomes, func(o rankcast.Outcome) rankcast.Result { return o.Result }), err)
		}
		response, err := c.Stream(ctx, method, target, strings.NewReader(body))
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		return io.ReadAll(response.Body)
	}
	watch := func(query string) (func(string) ([]byte, error), func()) {
		values, _ := url.ParseQuery(query) // the tour's own
		ctx, cancel := context.WithTimeout(ctx, ioTimeout)
		next, stop := iter.Pull2(c.Watch(ctx, board, rankcast.Query{Other: values}))
		return untilMatch(func() ([]byte, error) {
			view, err, _ := next()
			return view.Frame, err
		}), func() { cancel(); stop() }
	}
	return caller{"Go client", "Go client", call, watch}, err
}

func marshalled(value any, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	return json.Marshal(value)
}

//go:embed interfaces_client.mjs
var nodeScript []byte

// nodeCaller runs the server's own /client.js in Node. Its times include a round trip through a pipe.
func (r *runner) nodeCaller(ctx context.Context, s *deployment) (caller, error) {
	var module bytes.Buffer
	dir, err := r.folder()
	if err == nil {
		err = errors.Join(adminCall(ctx, s.node, http.MethodGet, "/client.js", "", &module),
			os.WriteFile(filepath.Join(dir, "client.mjs"), module.Bytes(), 0o600), os.WriteFile(filepath.Join(dir, "main.mjs"), nodeScript, 0o600))
	}
	node := exec.CommandContext(ctx, "node", "--experimental-websocket", "--no-warnings", "main.mjs", s.node.URL(), path.Base(s.board.path)) //nolint:gosec // the run's own server
	node.Dir, node.Env, node.Stderr = dir, append(os.Environ(), "KEY="+adminKey), os.Stderr
	in, noIn := node.StdinPipe()
	out, noOut := node.StdoutPipe()
	if err = errors.Join(err, noIn, noOut); err == nil {
		err = node.Start()
	}
	if err != nil {
		return caller{}, fmt.Errorf("starting Node: %w", err)
	}
	r.onCleanUp(func() error { return errors.Join(in.Close(), node.Wait()) })

	replies := bufio.NewReader(out)
	ask := func(command ...string) ([]byte, error) {
		if err := json.MarshalEncode(jsontext.NewEncoder(in), command); err != nil {
			return nil, err
		}
		return replies.ReadBytes('\n')
	}
	_, err = ask("call", http.MethodGet, "/v1/boards", "") // Node starts up, and loads its HTTP library
	return caller{
		"JavaScript client", "JavaScript client",
		func(method, target, body string) ([]byte, error) { return ask("call", method, target, body) },
		func(query string) (func(string) ([]byte, error), func()) {
			_, _ = ask("watch", query) // the next command reports a failure
			return func(want string) ([]byte, error) { return ask("until", want) }, func() { _, _ = ask("stop") }
		},
	}, err
}
