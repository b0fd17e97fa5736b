package rank

import "github.com/rankcast/rankcast/rank/internal/fault"

// An Error is a refusal or a failure that a client may be shown. Its Message names the
// cause and the cure, its Code is for programs, and Wait is how long to leave before a retry.
type Error = fault.Error

// A Code tells errors apart. Code.New(format, args...) makes an Error, and a feature may declare codes of its own.
type Code = fault.Code

// The codes. After CodeUnavailable, a write may or may not have been made.
const (
	CodeInvalidJSON      = fault.InvalidJSON
	CodeInvalid          = fault.Invalid
	CodeUnauthorized     = fault.Unauthorized
	CodeTokenExpired     = fault.TokenExpired
	CodeForbidden        = fault.Forbidden
	CodeNoRoute          = fault.NoRoute
	CodeNoBoard          = fault.NoBoard
	CodeNoWindow         = fault.NoWindow
	CodeNoPeriod         = fault.NoPeriod
	CodeNoPlayer         = fault.NoPlayer
	CodeNoScore          = fault.NoScore
	CodeMethodNotAllowed = fault.MethodNotAllowed
	CodeIDConflict       = fault.IDConflict
	CodeHasScores        = fault.HasScores
	CodeHistoryRequired  = fault.HistoryRequired
	CodeTooManyScores    = fault.TooManyScores
	CodePartOfMatch      = fault.PartOfMatch
	CodeBlocked          = fault.Blocked
	CodeClosed           = fault.Closed
	CodeTooLarge         = fault.TooLarge
	CodeUpgradeRequired  = fault.UpgradeRequired
	CodeRateLimited      = fault.RateLimited
	CodeInternal         = fault.Internal
	CodeUnavailable      = fault.Unavailable
	CodeOverloaded       = fault.Overloaded
	CodeTooManyViewers   = fault.TooManyViewers
	CodeTooManyViews     = fault.TooManyViews
	CodeStopping         = fault.Stopping
)

// ErrorOf returns the Error in err, which must not be nil. For any other error it returns one with CodeInternal.
func ErrorOf(err error) *Error { return fault.Of(err) }

// HasCode reports whether err is an Error with one of the codes.
func HasCode(err error, codes ...Code) bool { return fault.Is(err, codes...) }
