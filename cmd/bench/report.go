package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
)

// A table is a scenario's result.
type table struct {
	title string
	rows  [][]string // the headings first
}

func newTable(title string, headings ...string) *table {
	return &table{title, [][]string{headings, slices.Repeat([]string{"---"}, len(headings))}}
}

// add leaves empty any cells that are not given.
func (t *table) add(cells ...string) {
	t.rows = append(t.rows, append(cells, make([]string, len(t.rows[0])-len(cells))...))
}

func (t *table) print(w io.Writer, scenario string) {
	fmt.Fprintf(w, "\n### %s (`%s`)\n\n", t.title, scenario)
	aligned := tabwriter.NewWriter(w, 0, 0, 1, ' ', 0)
	for _, row := range t.rows {
		fmt.Fprintf(aligned, "| %s\t|\n", strings.Join(row, "\t| "))
	}
	aligned.Flush()
}

// atLeast formats a target and whether it was met. Zero means that there is no target.
func atLeast(got, target float64, unit string) string {
	return verdict("≥", target, unit, got >= target)
}

func atMost(got, target float64, unit string) string {
	return verdict("≤", target, unit, got <= target)
}

func verdict(sign string, target float64, unit string, met bool) string {
	switch {
	case target == 0:
		return "none"
	case met:
		return fmt.Sprintf("%s %g%s: met", sign, target, unit)
	default:
		return fmt.Sprintf("%s %g%s: **missed**", sign, target, unit)
	}
}

func count(n int) string             { return humanize.Comma(int64(n)) }
func perSecond(rate float64) string  { return count(int(math.Round(rate))) + "/s" }
func millis(d time.Duration) string  { return fmt.Sprintf("%.2f ms", d.Seconds()*1e3) }
func seconds(d time.Duration) string { return fmt.Sprintf("%.2f s", d.Seconds()) }
func kilobytes(size float64) string  { return fmt.Sprintf("%.1f KB", size/1e3) }
func megabytes(size float64) string  { return fmt.Sprintf("%.1f MB", size/1e6) }

// formatRatios formats the median and the range of the rounds' ratios.
func formatRatios(ratios []float64) string {
	return fmt.Sprintf("%.2f (%.2f to %.2f)", median(ratios), slices.Min(ratios), slices.Max(ratios))
}

// percentile uses the nearest-rank method.
func percentile[T cmp.Ordered](sorted []T, percent int) T {
	return sorted[(len(sorted)*percent+99)/100-1]
}

func median[T cmp.Ordered](values []T) T {
	return percentile(slices.Sorted(slices.Values(values)), 50)
}

func each[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}
