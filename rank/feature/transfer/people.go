package transfer

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/text/unicode/norm"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/names"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
)

const (
	// MaxNames is the most different names that a file without ids may have, because they are all held in memory.
	MaxNames = 1_000_000

	// A report lists maxNewcomers of the first maxCompared new players.
	maxNewcomers = 100
	maxCompared  = 1000
	maxSimilar   = 5

	// maxComparedCells is the size of a board up to which it is scanned only to find players who resemble new ones.
	maxComparedCells = 50_000
)

// A Person is a player's id, and their name if they have one.
type Person struct {
	Player string `json:"player"`
	Name   string `json:"name,omitzero"`
}

// A Newcomer is a player of a file whom the board did not know.
type Newcomer struct {
	Person
	Line int `json:"line"`

	// Similar are others, on the board or in the file, whose name or id differs only in case, spacing, accents or word order.
	Similar []Person `json:"similar,omitempty"`
}

func (p Person) shown() string { return cmp.Or(p.Name, p.Player) }

func errNoName(line int) error {
	return sheet.AtLine(line, rank.CodeInvalid.New("the row has a score but no name; fill it in, or remove the row"))
}

// byName reports whether the file has names in place of ids.
func (im *importer) byName() bool { return !im.sheet.Has(sheet.Player) }

// withLive calls do with the board that readers see, which in a replace is not the one being filled.
func (im *importer) withLive(ctx context.Context, do func(*rank.Board) error) error {
	return im.host.WithBoard(ctx, im.name, do)
}

// resolveNames finds the player of each name in a file that has no ids. A new name becomes an id, as it is first
// spelt. It returns a hash of the players' shards, because each shard's progress counts the rows that go to it.
func (im *importer) resolveNames(ctx context.Context) (placement uint64, err error) {
	if !im.byName() {
		return 0, nil
	}
	if im.NoReading {
		return 0, rank.CodeForbidden.New("the file has names and no player column, and finding players by name needs a key that may read")
	}
	var spellings []string
	var lines []int
	im.people = map[string]Person{}
	err = eachRowAhead(ctx, im.sheet.Rows(), func(row *sheet.Row) error {
		switch key := names.Key(row.Name); {
		case key == "":
			return errNoName(row.Line)
		case im.people[key] != Person{}:
		case len(spellings) == MaxNames:
			return rank.CodeTooLarge.New("the file has over %d different names; send it in parts, or map the column to player", MaxNames)
		default:
			name := strings.Clone(norm.NFC.String(strings.Join(strings.Fields(row.Name), " "))) // not a part of the whole line
			im.people[strings.Clone(key)], spellings, lines = Person{name, name}, append(spellings, name), append(lines, row.Line)
			return sheet.AtLineIf(row.Line, rank.CheckText("name", name, rank.MaxName))
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	matches, err := im.resolve(ctx, spellings)
	if err != nil {
		return 0, err
	}
	shards := xxhash.New()
	im.near = map[string][]names.Player{}
	for i, match := range matches {
		player := spellings[i]
		switch fits := match.Players; {
		case len(fits) > 1:
			return 0, sheet.AtLine(lines[i], rank.CodeInvalid.New(
				"the name %.64q fits the players %.64q and %.64q; rename one of them, or give the file a player column with exact ids", player, fits[0].ID, fits[1].ID))
		case len(fits) == 1: // they keep the name that they have
			player, im.people[names.Key(spellings[i])] = fits[0].ID, Person{Player: fits[0].ID}
		case match.Near != nil:
			im.near[player] = match.Near
		}
		_, _ = shards.Write([]byte{byte(im.board.ShardOf(player))})
	}
	return shards.Sum64(), nil
}

func (im *importer) resolve(ctx context.Context, texts []string) (matches []names.Match, err error) {
	err = im.withLive(ctx, func(b *rank.Board) error {
		matches, err = im.names.Resolve(ctx, b, texts)
		return err
	})
	return matches, err
}

// identify gives a row of a file without ids its player.
func (im *importer) identify(row *sheet.Row) {
	if im.people != nil {
		person := im.people[names.Key(row.Name)]
		row.Player, row.Name = person.Player, person.Name
	}
}

// findNewcomers counts the roster's players and those who are new, and looks for others whom the new ones resemble.
func (im *importer) findNewcomers(ctx context.Context) error {
	im.roster.seal()
	var cells int
	err := im.withLive(ctx, func(b *rank.Board) (err error) {
		cells, err = im.roster.markPlayersOf(ctx, im.host, b)
		return err
	})
	if err != nil {
		return err
	}
	im.Players, im.NewPlayers, im.newcomers = len(im.roster.hashes), im.roster.countNew(), im.roster.newcomers(maxCompared)
	im.roster.first = nil
	if !im.byName() && !im.NoReading && 0 < cells && cells <= maxComparedCells && im.newcomers != nil {
		if err := im.compareWithBoard(ctx); err != nil {
			return err
		}
	}
	alike := map[string][]Person{}
	for _, n := range im.newcomers {
		if key := names.NearKey(n.shown()); len(alike[key]) <= maxSimilar {
			alike[key] = append(alike[key], n.Person)
		}
	}
	for i, n := range im.newcomers {
		for _, other := range im.near[n.Player] {
			n.Similar = append(n.Similar, Person{other.ID, other.Name})
		}
		n.Similar = slices.DeleteFunc(append(n.Similar, alike[names.NearKey(n.shown())]...), func(p Person) bool { return p.Player == n.Player })
		if len(n.Similar) > 0 {
			im.newcomers[i].Similar = n.Similar[:min(len(n.Similar), maxSimilar)]
		}
	}
	slices.SortStableFunc(im.newcomers, func(a, b Newcomer) int { return min(len(b.Similar), 1) - min(len(a.Similar), 1) })
	return nil
}

// compareWithBoard sets near for a file with ids, in which even a name that is the same means another player.
func (im *importer) compareWithBoard(ctx context.Context) error {
	texts := make([]string, len(im.newcomers))
	for i, n := range im.newcomers {
		texts[i] = n.shown()
	}
	matches, err := im.resolve(ctx, texts)
	im.near = map[string][]names.Player{}
	for i, match := range matches {
		im.near[im.newcomers[i].Player] = slices.Concat(match.Players, match.Near)
	}
	return err
}
