package rank_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

func TestPatternsAreNamesOrPrefixes(t *testing.T) {
	t.Parallel()
	require.NoError(t, rank.Patterns{"*", "game", "game-*"}.Check("boards"))
	for _, wrong := range []rank.Patterns{nil, {""}, {"**"}, {"*-eu"}, {"a*b"}, {"a b"}, {"é*"}, slices.Repeat(rank.Patterns{"a"}, rank.MaxPatterns+1)} {
		require.ErrorContains(t, wrong.Check("boards"), "boards", "%q", wrong)
	}
}

func TestPatternsAgreeWithRegularExpressions(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	word := func(least int) (text string) {
		for range least + random.IntN(3) {
			text += string("-aB"[random.IntN(3)])
		}
		return text
	}
	some := func() (patterns rank.Patterns) {
		for range 1 + random.IntN(4) {
			patterns = append(patterns, []string{word(1), word(1) + "*", word(0) + "*"}[random.IntN(3)])
		}
		return patterns
	}
	node := ranktest.NewNode(memstore.New(), rank.Options{})
	var names []string
	for range 30 {
		names = append(names, word(1))
	}
	slices.Sort(names)
	names = slices.Compact(names)
	for _, name := range names {
		node.NewBoard(t, name, `{}`)
	}
	matching := func(patterns rank.Patterns, names []string) []string {
		expression := regexp.MustCompile("^(" + strings.ReplaceAll(strings.Join(patterns, "|"), "*", ".*") + ")$")
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !expression.MatchString(name) })
	}

	for range 300 {
		patterns, others, limit := some(), some(), 1+random.IntN(6)
		want := matching(patterns, names)
		require.Equal(t, want, slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !patterns.Match(name) }), patterns)
		require.Equal(t, matching(others, want), matching(patterns.Intersect(others), names), "%q and %q", patterns, others)

		listed := []string{}
		for after, more := "", true; more; {
			boards, err := node.MatchingBoards(t.Context(), patterns, after, limit)
			require.NoError(t, err)
			require.LessOrEqual(t, len(boards), limit)
			for _, b := range boards {
				listed, after = append(listed, b.Name), b.Name
			}
			more = len(boards) == limit
		}
		require.Equal(t, want, listed, patterns)
	}
}
