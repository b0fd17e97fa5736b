package storetest

import "github.com/rankcast/rankcast/rank/store"

// canonical returns a copy of a receipt that can be compared. It normalises what the contract leaves
// unspecified: whether an empty slice or map is nil, and the note of a batch that was not published.
func canonical(receipt store.Receipt) store.Receipt {
	out := store.Receipt{Notice: canonicalNotice(receipt.Notice)}
	if !receipt.Notice.Moved() {
		out.Notice.Note = nil
	}
	for _, result := range receipt.Results {
		result.Now = nilIfEmpty(result.Now)
		result.Answers = canonicalAnswers(result.Answers)
		out.Results = append(out.Results, result)
	}
	return out
}

func canonicalNotice(notice store.Notice) store.Notice {
	notice.Note, notice.Writes = nilIfEmpty(notice.Note), nil
	if len(notice.Sizes) == 0 {
		notice.Sizes = nil
	}
	return notice
}

func canonicalAnswers(answers []store.Answer) (out []store.Answer) {
	for _, answer := range answers {
		answer.Rows = nilIfEmpty(answer.Rows)
		out = append(out, answer)
	}
	return out
}

func nilIfEmpty[T any](s []T) []T {
	if len(s) == 0 {
		return nil
	}
	return s
}
