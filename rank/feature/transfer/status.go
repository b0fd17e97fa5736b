package transfer

import (
	"cmp"
	"context"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// These tables have a cell for each import, by its id, or in progressTable by its tag. They go when the board is reset or replaced.
var (
	manifests     = rank.FeatureTable(store.Table{Name: "import/manifest"})                // in the first shard
	importList    = rank.FeatureTable(store.Table{Name: "import/list", Kind: store.Plain}) // likewise
	progressTable = rank.FeatureTable(store.Table{Name: "import/tally"})                   // in every shard
)

// maxListed is how many imports are listed.
const maxListed = 100

// Progress says how far an import has come, in one shard or in all.
type Progress struct {
	Done       int       `json:"done"`             // rows, including duplicates and refused ones
	Duplicates int       `json:"duplicates"`       // rows whose id the board had already counted
	Refused    int       `json:"refused"`          // rows that passed the check, but were refused when they were applied
	Refusal    string    `json:"refusal,omitzero"` // one of them; only a Report has more than its line and code
	UpdatedAt  time.Time `json:"updated_at,omitzero"`
}

// A progressRecord is what a shard stores of an import.
type progressRecord struct {
	Progress
	Struck bool `json:"struck,omitzero"`
}

func (progress *Progress) add(other Progress) {
	progress.Done, progress.Duplicates, progress.Refused = progress.Done+other.Done, progress.Duplicates+other.Duplicates, progress.Refused+other.Refused
	if progress.Refusal = cmp.Or(progress.Refusal, other.Refusal); other.UpdatedAt.After(progress.UpdatedAt) {
		progress.UpdatedAt = other.UpdatedAt
	}
}

// A Status is an import as clients get it.
type Status struct {
	ID        string    `json:"id"`
	Finished  bool      `json:"finished"`
	Rows      int       `json:"rows"`
	StartedAt time.Time `json:"started_at"`
	Progress

	Filename   string `json:"filename,omitzero"`
	Key        string `json:"key,omitzero"` // the scoped key that sent it
	Players    int    `json:"players"`      // 0 for an import by release 0.1.0
	NewPlayers int    `json:"new_players"`

	// Tag is the Import of its kept scores, if that is not its ID.
	Tag      string        `json:"tag,omitzero"`
	Replaced *StruckImport `json:"replaced,omitzero"`
	Backup   bool          `json:"backup,omitzero"`
}

func newStatus(id string, m *manifest, shards []Progress) Status {
	s := Status{
		ID: id, Rows: m.Rows, StartedAt: m.StartedAt, Filename: m.Source, Key: m.SentBy, Players: m.Players, NewPlayers: m.NewPlayers,
		Tag: m.Tag, Replaced: m.Replaced, Backup: m.Backup,
	}
	for _, progress := range shards {
		s.add(progress)
	}
	s.Finished = s.Done == s.Rows
	return s
}

// Imports lists up to 100 of a board's imports: the unfinished ones first, and then the newest.
func (f *Feature) Imports(ctx context.Context, name string) ([]Status, error) {
	return rank.WithBoard(ctx, f.host, name, func(b *rank.Board) ([]Status, error) { return listImports(ctx, f.host, b) })
}

func listImports(ctx context.Context, h *rank.Host, b *rank.Board) ([]Status, error) {
	answers, _, err := h.Shard(b, 0).ReadOrStale(ctx, store.Query{Op: store.Range, Table: importList, Limit: maxListed, With: manifests.Name})
	if err != nil {
		return nil, err
	}
	rows := answers[0].Rows
	ids, list := make([]string, len(rows)), make([]Status, len(rows))
	for i, row := range rows {
		ids[i] = cmp.Or(decode[manifest](row.Record).Tag, row.ID)
	}
	found, err := readProgress(ctx, h, b, ids...)
	for i, row := range rows {
		list[i] = newStatus(row.ID, new(decode[manifest](row.Record)), found[i])
	}
	return list, err
}

// readProgress returns, for each import's tag, the progress of each shard.
func readProgress(ctx context.Context, h *rank.Host, b *rank.Board, ids ...string) ([][]Progress, error) {
	queries, found := make([]store.Query, len(ids)), make([][]Progress, len(ids))
	for i, id := range ids {
		queries[i], found[i] = store.Query{Op: store.Get, Table: progressTable, ID: id}, make([]Progress, b.Shards)
	}
	return found, rank.EachShard(b, func(shard int) error {
		answers, _, err := h.Shard(b, shard).ReadOrStale(ctx, queries...)
		for i, answer := range answers {
			found[i][shard] = decode[Progress](answer.Value)
		}
		return err
	})
}

func encode(value any) string {
	record, _ := json.Marshal(value) // its text has been checked
	return string(record)
}

// decode returns the zero value for no record.
func decode[T any](record string) (value T) {
	if record != "" {
		_ = json.Unmarshal([]byte(record), &value) // written by encode
	}
	return value
}
