package batch

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzNote writes a note from lines of a table, an old key, a new key and a
// player. It must read back whole, and reach every key that a change did.
func FuzzNote(f *testing.F) {
	f.Add("t,b,a,ann\nt,,c,bo\nu,z,,海", "b")
	f.Add("t,\x00,\xff,"+strings.Repeat("p", 40), "")
	f.Fuzz(func(t *testing.T, changes, edge string) {
		var sent Note
		var players, named []string
		reached := map[string]bool{}
		for line := range strings.Lines(changes) {
			parts := strings.Split(line, ",")
			if len(parts) != 4 || parts[1]+parts[2] == "" {
				continue
			}
			sent.addRowChange(parts[0], parts[1], parts[2])
			sent.addMovedPlayer(parts[3])
			players, sent.Invalidated = append(players, parts[3]), append(sent.Invalidated, parts[0])
			reached[parts[0]] = reached[parts[0]] || slices.ContainsFunc(parts[1:3], func(key string) bool { return key != "" && key <= edge })
		}

		data := sent.encode()
		got, err := DecodeNote(data)
		require.NoError(t, err)
		require.Equal(t, sent.Invalidated, got.Invalidated)
		for player := range got.MovedPlayers() {
			named = append(named, string(player))
		}
		require.Equal(t, players, named)
		for table, want := range reached {
			require.Equal(t, want, got.Reaches(table, edge), table)
		}
		for cut := range min(len(data)-len(sent.moved), 200) {
			_, err = DecodeNote(data[:cut])
			require.Error(t, err, "a note cut at %d would claim too little", cut)
		}
	})
}

// FuzzDecodeNote checks that any bytes are refused, or are a note that can be sent on unchanged.
func FuzzDecodeNote(f *testing.F) {
	note := Note{Tables: []TableChange{{"t", "key"}}, Invalidated: []string{"ann"}}
	note.addMovedPlayer("bo")
	f.Add(note.encode())
	f.Add([]byte("\x01\xce\xff\xff\xff\xff\xa1t"))
	f.Add([]byte("\x01\xff\x00"))
	f.Add([]byte("\x01\x00\x01"))
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := DecodeNote(data)
		require.LessOrEqual(t, len(got.Tables)+len(got.Invalidated), 2*len(data))
		if err != nil {
			return
		}
		again, err := DecodeNote(got.encode())
		require.NoError(t, err)
		again.Sent = got.Sent
		require.Equal(t, got, again)
	})
}
