package quiz

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// sequenceID is the one cell of sequenceTable.
const sequenceID = "keys"

// sequenceTable holds the order that an admin has chosen, as the questions' keys with spaces between them.
// A question that is written later is not in it, and so comes last.
func sequenceTable(record *rank.BoardRecord) store.Table {
	return rank.CatalogTable(record, store.Table{Name: "question-sequence"})
}

// sortBy puts the questions that a sequence names first, in its order.
func (set *questionSet) sortBy(sequence string) {
	keys := strings.Fields(sequence)
	places := make(map[string]int, len(keys))
	for i, key := range keys {
		places[key] = i - len(keys) // negative, so that any other question sorts after it
	}
	slices.SortStableFunc(set.questions, func(a, b *question) int { return cmp.Compare(places[a.Key], places[b.Key]) })
}

// Reorder puts some questions first, in the order given. The others follow in the order that they had.
func (f *Feature) Reorder(ctx context.Context, name string, ids []string) error {
	return f.amend(ctx, name, func(change *revision) error {
		first, err := change.findAll(ids)
		if err != nil {
			return err
		}
		rest := slices.DeleteFunc(slices.Clone(change.questions), func(q *question) bool { return slices.Contains(first, q) })
		if next := slices.Concat(first, rest); !slices.Equal(next, change.questions) {
			keys := make([]string, len(next))
			for i, q := range next {
				keys[i] = q.Key
			}
			change.put(sequenceTable(change.record), sequenceID, strings.Join(keys, " "))
		}
		return nil
	})
}

// findAll returns the questions with the given ids, which must differ.
func (set *questionSet) findAll(ids []string) (found []*question, _ error) {
	for _, id := range ids {
		q, err := set.find(id)
		if err != nil {
			return nil, err
		}
		if slices.Contains(found, q) {
			return nil, rank.CodeInvalid.New("questions has %q twice", id)
		}
		found = append(found, q)
	}
	return found, nil
}
