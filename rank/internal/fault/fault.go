// Package fault defines the errors that a client can be given. The
// message of a fault is safe to show, and names the cause and the fix.
package fault

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Code identifies a kind of fault for programs.
type Code string

// The codes. A feature may add its own. The manual lists them with their HTTP statuses.
const (
	InvalidJSON      Code = "invalid_json"
	Invalid          Code = "invalid_request"
	Unauthorized     Code = "unauthorized"
	TokenExpired     Code = "token_expired"
	Forbidden        Code = "forbidden"
	NoRoute          Code = "not_found"
	NoBoard          Code = "board_not_found"
	NoWindow         Code = "window_not_found"
	NoPeriod         Code = "period_not_found"
	NoPlayer         Code = "player_not_found"
	NoScore          Code = "score_not_found"
	MethodNotAllowed Code = "method_not_allowed"
	IDConflict       Code = "id_conflict"
	HasScores        Code = "board_has_scores"
	HistoryRequired  Code = "history_required"
	TooManyScores    Code = "too_many_scores"
	PartOfMatch      Code = "part_of_match"
	Blocked          Code = "player_blocked"
	Closed           Code = "closed"
	TooLarge         Code = "body_too_large"
	UpgradeRequired  Code = "upgrade_required"
	RateLimited      Code = "rate_limited"
	Internal         Code = "internal"
	Unavailable      Code = "store_unavailable"
	Overloaded       Code = "overloaded"
	TooManyViewers   Code = "too_many_viewers"
	TooManyViews     Code = "too_many_views"
	Stopping         Code = "stopping"
)

// An Error is a fault.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`

	// Wait is how long to wait before trying again, if that is known.
	Wait time.Duration `json:"-"`

	cause error
}

// New makes a fault. Put a client's own text in it with %.64q, which
// shortens and quotes it.
func (c Code) New(format string, args ...any) *Error {
	return &Error{Code: c, Message: strings.ToValidUTF8(fmt.Sprintf(format, args...), "\uFFFD")}
}

// Because adds a cause, which is for the log and not for the client.
func (e *Error) Because(cause error) *Error {
	return &Error{Code: e.Code, Message: e.Message, Wait: e.Wait, cause: cause}
}

// After sets Wait on a new fault.
func (e *Error) After(wait time.Duration) *Error {
	e.Wait = wait
	return e
}

func (e *Error) Error() string {
	if e.cause == nil {
		return e.Message
	}
	return e.Message + ": " + e.cause.Error()
}

func (e *Error) Unwrap() error { return e.cause }

// Of returns the fault in err, which must not be nil. Any other error is Internal.
func Of(err error) *Error {
	if fault, ok := errors.AsType[*Error](err); ok {
		return fault
	}
	return Internal.New("the server failed; its log has the cause").Because(err)
}

// Is reports whether err is a fault with one of the codes.
func Is(err error, codes ...Code) bool {
	return err != nil && slices.Contains(codes, Of(err).Code)
}
