package batch

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/store"
)

func TestClientsSeeAStoresRefusalButNoOtherDetail(t *testing.T) {
	t.Parallel()
	for cause, message := range map[error]string{
		store.RefusalError("it is 100% unsafe"): "it is 100% unsafe",
		store.ErrFull:                           store.ErrFull.Error(),
		errors.New("connection refused"):        errUnavailable.Message,
	} {
		err := Call(func(context.Context) error { return fmt.Errorf("/secret/path: %w", cause) })
		require.Equal(t, fault.Unavailable, fault.Of(err).Code)
		require.Equal(t, message, fault.Of(err).Message)
		require.ErrorContains(t, err, "/secret/path", "the log has the detail")
	}
}
