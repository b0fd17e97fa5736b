package servertest_test

import (
	"context"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rankcast/rankcast/cmd/server/servertest"
)

var client = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: time.Minute}

// TestMain lets the test binary play a node, or the parent of one.
func TestMain(m *testing.M) {
	if role := os.Getenv("RANKCAST_ROLE"); role != "" {
		if err := play(role); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	goleak.VerifyTestMain(m)
}

func play(role string) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	addr := flag.String("addr", "", "")
	flag.Parse()

	switch role {
	case "broken":
		return os.ErrPermission
	case "parent":
		child, err := servertest.Start(ctx, playing("node", "."))
		if err != nil {
			return err
		}
		fmt.Println(child.URL())
	default:
		listener, err := net.Listen("tcp", *addr)
		if err != nil {
			return err
		}
		go http.Serve(listener, http.HandlerFunc(echoSize)) //nolint:errcheck // it ends with the process
		fmt.Printf("Serving http://%s\n", listener.Addr())
	}
	<-ctx.Done()
	fmt.Fprintln(os.Stderr, "stopped")
	return nil
}

func playing(role, dir string) servertest.Config {
	self, _ := os.Executable() // Start reports an empty path
	return servertest.Config{Binary: self, Dir: dir, Env: []string{"RANKCAST_ROLE=" + role}}
}

func start(t *testing.T, role string) *servertest.Node {
	t.Helper()
	node, err := servertest.Start(t.Context(), playing(role, t.TempDir()))
	require.NoError(t, err)
	t.Cleanup(node.Kill)
	return node
}

func answers(node *servertest.Node) bool {
	response, err := client.Get(node.URL())
	return err == nil && response.Body.Close() == nil
}

func TestANodeComesBackOnItsPort(t *testing.T) {
	t.Parallel()
	node := start(t, "node")
	firstPID := node.PID()

	require.NoError(t, node.Stop())
	require.False(t, answers(node))

	require.NoError(t, node.Restart(t.Context()))
	require.True(t, answers(node))
	require.NotEqual(t, firstPID, node.PID())
	require.Contains(t, node.Stdout(), node.URL())

	node.Kill()
	require.ErrorContains(t, node.Stop(), "killed")
	require.Equal(t, "stopped\n", node.Logs())
}

func TestAFailedStartQuotesTheLog(t *testing.T) {
	t.Parallel()
	_, err := servertest.Start(t.Context(), playing("broken", t.TempDir()))
	require.ErrorContains(t, err, os.ErrPermission.Error())
}
