package rank

import (
	"context"
	"slices"
	"strings"

	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
)

// AllBoards is the pattern that matches every board.
const AllBoards = "*"

// MaxPatterns is the most patterns in a list. It keeps a token short enough for a URL.
const MaxPatterns = 100

// Patterns choose boards. Each is a board's name, or a prefix of names followed by *, as in "game-*".
type Patterns []string

// Check refuses a list that is empty or too long, or that has something other than a pattern. Field names the list in the error.
func (patterns Patterns) Check(field string) error {
	if len(patterns) == 0 {
		return fault.Invalid.New(`%s is required: names of boards, or patterns such as "game-*" and "*"`, field)
	}
	for _, pattern := range patterns {
		if pattern != AllBoards && input.CheckName(field, strings.TrimSuffix(pattern, "*")) != nil {
			return fault.Invalid.New("in %s, %.70q must be a board's name, of A-Z a-z 0-9 _ -, or the start of one followed by *", field, pattern)
		}
	}
	return input.CheckRange("the number of "+field, len(patterns), 1, MaxPatterns)
}

// Match reports whether any of the patterns matches a board's name. Given a pattern
// in place of a name, it reports whether one of them matches every name that it does.
func (patterns Patterns) Match(name string) bool {
	for _, pattern := range patterns {
		if prefix, isPrefix := strings.CutSuffix(pattern, "*"); pattern == name || isPrefix && strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}

// Intersect returns patterns that match the names that both lists match. It returns none if there is no such name.
func (patterns Patterns) Intersect(others Patterns) Patterns {
	both := slices.DeleteFunc(slices.Concat(patterns, others), func(p string) bool { return !patterns.Match(p) || !others.Match(p) })
	slices.Sort(both)
	return slices.Compact(both)
}

// MatchingBoards returns, in order of name, up to limit boards that the patterns match and whose names
// come after the given one. It reads only those boards, and does not apply the context's authorization.
func (h *Host) MatchingBoards(ctx context.Context, patterns Patterns, after string, limit int) ([]*Board, error) {
	return h.matchingBoards(ctx, patterns, after, limit, false)
}

func (h *Host) matchingBoards(ctx context.Context, patterns Patterns, after string, limit int, onlyPublic bool) (boards []*Board, _ error) {
	// As * sorts before every character of a name, this puts each pattern just before those that it covers.
	sorted := slices.SortedFunc(slices.Values(patterns), func(p, q string) int { return strings.Compare(p+"+", q+"+") })
	var done Patterns
	for _, pattern := range sorted {
		if done.Match(pattern) || len(boards) >= limit {
			continue
		}
		done = Patterns{pattern}
		some, err := h.boardsOf(ctx, pattern, after, limit-len(boards), onlyPublic)
		if err != nil {
			return nil, err
		}
		boards = append(boards, some...)
	}
	return boards, nil
}

// boardsOf is MatchingBoards for one pattern.
func (h *Host) boardsOf(ctx context.Context, pattern, after string, limit int, onlyPublic bool) (boards []*Board, _ error) {
	const atOnce = 100
	prefix, isPrefix := strings.CutSuffix(pattern, "*")
	if prefix > after {
		switch b, err := h.catalog.Load(ctx, prefix); {
		case err == nil && (b.Public || !onlyPublic):
			boards = append(boards, b)
		case err != nil && !fault.Is(err, fault.NoBoard):
			return nil, err
		}
		after = prefix
	}
	for more := isPrefix; more && len(boards) < limit; {
		wanted := min(limit-len(boards), atOnce)
		page, err := h.catalog.List(ctx, after, wanted, onlyPublic)
		if err != nil {
			return nil, err
		}
		page = slices.DeleteFunc(page, func(b *Board) bool { return !strings.HasPrefix(b.Name, prefix) })
		if boards, more = append(boards, page...), len(page) == wanted; more {
			after = page[wanted-1].Name
		}
	}
	return boards, nil
}
