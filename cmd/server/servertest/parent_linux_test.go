package servertest_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestANodeDiesWithItsParent(t *testing.T) {
	t.Parallel()
	parent := start(t, "parent") // which prints its child's URL
	require.True(t, answers(parent))

	parent.Kill()
	require.Eventually(t, func() bool { return !answers(parent) }, time.Minute, 10*time.Millisecond)
}
