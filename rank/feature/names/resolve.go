package names

import (
	"context"
	"slices"
	"strings"

	"github.com/rankcast/rankcast/rank"
)

// maxFits is how many players each list of a Match holds at most.
const maxFits = 5

// A Match says who a name may mean. Each list is in order of id, and includes hidden players.
type Match struct {
	// Players have a name or an id with the same Key. If there are none the name is new, and if several it is ambiguous.
	Players []Player

	// Near are the others whose name or id has the same NearKey.
	Near []Player
}

// Resolve returns a Match for each of some whole names. It uses the index if a search has made one, and otherwise scans
// all the board's players, so pass every name in one call. It may miss a player who joins or is renamed meanwhile.
func (f *Feature) Resolve(ctx context.Context, b *rank.Board, names []string) ([]Match, error) {
	exact, loose := make(map[string][]Player, len(names)), make(map[string][]Player, len(names))
	for _, name := range names {
		exact[Key(name)], loose[NearKey(name)] = nil, nil
	}
	err := f.eachCandidate(ctx, b, names, func(p Player) {
		for _, text := range [...]string{p.ID, p.Name} {
			if text != "" && addFit(loose, NearKey(text), p) {
				addFit(exact, Key(text), p)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	matches := make([]Match, len(names))
	for i, name := range names {
		match := &matches[i]
		match.Players = exact[Key(name)]
		for _, p := range loose[NearKey(name)] {
			if Key(p.ID) != Key(name) && Key(p.Name) != Key(name) {
				match.Near = append(match.Near, p)
			}
		}
	}
	return matches, nil
}

// addFit reports whether a key is wanted and, if so, adds the player to its list, which keeps the lowest ids.
func addFit(fits map[string][]Player, key string, p Player) (wanted bool) {
	players, wanted := fits[key]
	at, listed := slices.BinarySearchFunc(players, p.ID, func(p Player, id string) int { return strings.Compare(p.ID, id) })
	if wanted && !listed && at < maxFits {
		fits[key] = slices.Insert(players, at, p)[:min(len(players)+1, maxFits)]
	}
	return wanted
}
