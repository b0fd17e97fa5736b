package fault_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rankcast/rankcast/rank/internal/fault"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestACauseReachesTheLogButNotTheClient(t *testing.T) {
	t.Parallel()
	cause, plain := errors.New("disk full"), fault.Unavailable.New("retry in %d s", 2)
	err := plain.Because(cause)
	require.ErrorIs(t, err, cause)
	require.EqualError(t, err, "retry in 2 s: disk full")
	require.EqualError(t, plain, "retry in 2 s", "a shared fault is left as it was")
	body, failure := json.Marshal(err)
	require.NoError(t, failure)
	require.JSONEq(t, `{"code":"store_unavailable","message":"retry in 2 s"}`, string(body))
}

func TestAWrappedFaultIsFound(t *testing.T) {
	t.Parallel()
	missing := fault.NoBoard.New("no such board")
	err := fmt.Errorf("reading: %w", missing)
	require.Same(t, missing, fault.Of(err))
	require.True(t, fault.Is(err, fault.NoPlayer, fault.NoBoard))
	require.False(t, fault.Is(err, fault.NoPlayer))
	require.False(t, fault.Is(nil, fault.Internal))
}

func TestAnyOtherErrorIsInternalAndKeptPrivate(t *testing.T) {
	t.Parallel()
	cause := errors.New("private detail")
	got := fault.Of(cause)
	require.Equal(t, fault.Internal, got.Code)
	require.NotContains(t, got.Message, "private")
	require.ErrorIs(t, got, cause)
}
