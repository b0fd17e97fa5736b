package sheet

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank"
)

// emit makes a record's rows ready: one for each result, or one in all for an event or a status.
func (r *Reader) emit(in record, results []result) error {
	row, err := r.readFields(in)
	if err != nil {
		return err
	}
	scored := row.Event != "" || slices.ContainsFunc(results, func(v result) bool { return v.number != "" })
	status, before := r.statusOf(in, scored), len(r.ready)
	for i, v := range results {
		if v == (result{}) {
			continue
		}
		if v.number != "" {
			if err := r.admit(in, r.scores[i], v.amount); err != nil {
				return err
			}
		}
		score := row
		score.Score, score.Status = v.number, cmp.Or(v.status, status)
		if row.ID != "" && len(results) > 1 {
			score.ID += ":" + strconv.Itoa(i+1)
		}
		r.ready = append(r.ready, score)
		if s := r.target.Settings; s == nil || !s.PicksOne() {
			row.Tiebreak = "" // it is the line's, and these boards add tie-breaks up
		}
	}
	if len(r.ready) == before {
		row.Status = status
		r.ready = append(r.ready, row)
	}
	r.totals.add(results)
	if status == "" {
		r.ranks.add(in, results, r.totals.last)
	}
	return nil
}

// readFields reads all of a record but its results and its status.
func (r *Reader) readFields(in record) (row Row, err error) {
	row.Line = in.line
	var tiebreaks []rank.Number
	for _, column := range r.order {
		cell, field := in.cell(column), r.fields[column]
		if field == Tiebreak {
			var n rank.Number
			n, err = r.readNumber(in, column)
			tiebreaks = append(tiebreaks, n)
		} else if cell != "" {
			err = r.readField(&row, in, column)
		}
		if err != nil {
			return row, err
		}
	}
	if slices.ContainsFunc(tiebreaks, func(n rank.Number) bool { return n != "" }) {
		row.Tiebreak = joinNumbers(tiebreaks)
	}
	return row, nil
}

func (r *Reader) readField(row *Row, in record, column int) (err error) {
	switch cell := in.cells[column]; r.fields[column] {
	case Player:
		row.Player = unescape(oneLine(cell))
	case Name:
		if row.Name != "" {
			row.Name += " "
		}
		row.Name += unescape(oneLine(cell))
	case Event:
		row.Event = unescape(cell)
	case ID:
		row.ID = unescape(cell)
	case Details:
		row.Details = unescape(cell)
	case Meta:
		row.Meta = unescape(cell)
	case Segment:
		row.Segments = append(row.Segments, unescape(oneLine(cell)))
	case Segments:
		row.Segments = append(row.Segments, split(unescape(cell))...)
	case Team:
		row.Team = unescape(oneLine(cell))
	case Count:
		row.Count, err = r.readNumber(in, column)
	case At:
		if !isMissing(cell) {
			row.At = new(time.Time)
			*row.At, err = dates.read(r, in, column, r.options.Dates)
		}
	}
	return err
}

// readNumber reads a count or a tie-break. It returns "" if there is none.
func (r *Reader) readNumber(in record, column int) (rank.Number, error) {
	if cell := in.cell(column); isMissing(cell) || r.fields[column] == Tiebreak && isStatus(cell) {
		return "", nil
	}
	a, err := r.readAmount(in, column)
	if err != nil {
		return "", err
	}
	return a.number, r.admit(in, column, a)
}

// joinNumbers returns a number alone, or several as a list in which one that is missing is 0.
func joinNumbers(numbers []rank.Number) rank.Numbers {
	if len(numbers) == 1 {
		return rank.Numbers(numbers[0])
	}
	for i, n := range numbers {
		numbers[i] = cmp.Or(n, "0")
	}
	return rank.ListOf(numbers...)
}

// split parses a JSON array, or a list separated by commas, semicolons or bars.
func split(cell string) (items []string) {
	if strings.HasPrefix(cell, "[") && json.Unmarshal([]byte(cell), &items) == nil {
		return items
	}
	items = strings.FieldsFunc(cell, func(r rune) bool { return r == ',' || r == ';' || r == '|' })
	trim(items)
	return slices.DeleteFunc(items, func(item string) bool { return item == "" })
}
