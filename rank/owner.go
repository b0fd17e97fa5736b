package rank

import (
	"context"

	"github.com/rankcast/rankcast/rank/internal/fault"
)

type ownerKey struct{}

// WithOwnScoresOnly returns a context under which a call strikes or edits only what was sent with a Key of this name.
func WithOwnScoresOnly(ctx context.Context, key string) context.Context {
	return context.WithValue(ctx, ownerKey{}, key)
}

// CheckOwner refuses to strike or edit what a key sent, if the context is for another key's scores only.
// The error calls the score, match or import by the text in what.
func CheckOwner(ctx context.Context, what, sentBy string) error {
	if key, limited := ctx.Value(ownerKey{}).(string); limited && key != sentBy {
		return fault.Forbidden.New("key %q did not send this %s, and may change only its own", key, what)
	}
	return nil
}
