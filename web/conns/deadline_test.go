package conns

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestASocketGetsOnlyTheDeadlinesThatACallNeeds(t *testing.T) {
	t.Parallel()
	var applied []time.Time
	d := deadline{apply: func(at time.Time) error {
		applied = append(applied, at)
		return nil
	}}
	callUnder := func(at time.Time, during func()) error {
		require.NoError(t, d.set(at))
		_, err := d.do(func([]byte) (int, error) {
			during()
			return 0, nil
		}, nil)
		return err
	}
	soon, never, longAgo := time.Now().Add(time.Minute), time.Time{}, time.Unix(1, 0)
	later := soon.Add(deadlineSlack)

	require.NoError(t, d.set(later))
	require.ErrorIs(t, callUnder(longAgo, func() { t.Error("a cancelled call ran") }), os.ErrDeadlineExceeded)
	require.Empty(t, applied)

	for _, at := range []time.Time{never, soon, soon.Add(deadlineSlack / 2), later, later.Add(-1), never} {
		require.NoError(t, callUnder(at, func() {}))
	}
	require.Equal(t, []time.Time{soon, later, later.Add(-1), never}, applied)

	applied = nil
	require.NoError(t, callUnder(never, func() { require.NoError(t, d.set(longAgo)) }))
	require.NoError(t, d.setNow(never))
	require.Equal(t, []time.Time{longAgo, never}, applied, "a blocked call is interrupted, and a hijacked socket has no deadline")
}
