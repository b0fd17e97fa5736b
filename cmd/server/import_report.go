package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rankcast/rankcast/rank/feature/transfer"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
)

// printReport prints an import's message, and then whatever the user should check. It quotes all text from the file.
func (c *importCommand) printReport(r *transfer.Report) {
	fmt.Printf("%s: %s\n", c.Remote.Board, r.Message)
	if r.AlreadyImported {
		return
	}
	var renamed []string
	for _, field := range slices.Sorted(maps.Keys(r.Columns)) {
		if heading := r.Columns[field]; c.Preview || !strings.EqualFold(heading, string(field)) {
			renamed = append(renamed, fmt.Sprintf("%q as %s", heading, field))
		}
	}
	if renamed != nil {
		fmt.Println("  Read", strings.Join(renamed, ", "))
	}
	if len(r.Ignored) > 0 {
		fmt.Printf("  Passed over the columns %q\n", r.Ignored)
	}
	printSkipped(r.Skipped)
	for _, n := range r.Newcomers {
		if len(n.Similar) > 0 {
			fmt.Printf("  Line %d: %q is a new player, and resembles %q\n", n.Line, cmp.Or(n.Name, n.Player), cmp.Or(n.Similar[0].Name, n.Similar[0].Player))
		}
	}
	if !c.Preview {
		return
	}
	fmt.Printf("  Players: %d, of whom new: %d. The table would begin:\n", r.Players, r.NewPlayers)
	for _, row := range r.Top {
		fmt.Printf("  %3d  %q  %s\n", row.Rank, cmp.Or(row.Name, row.Player), row.Score)
	}
}

func printSkipped(skipped sheet.Skipped) {
	for _, row := range skipped.Examples {
		fmt.Printf("  Skipped line %d: %s\n", row.Line, row.Reason)
	}
	if more := skipped.Count - len(skipped.Examples); more > 0 {
		fmt.Printf("  Skipped %d more\n", more)
	}
}
