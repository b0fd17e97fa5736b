package ledger

import (
	"slices"

	"github.com/rankcast/rankcast/rank/fault"
)

// maxSegments is how many segments a player can be in.
const maxSegments = 256

func (p *Player) join(segments []string) error {
	before := len(p.State.Segments)
	for _, segment := range segments {
		if i, in := slices.BinarySearch(p.State.Segments, segment); !in {
			p.State.Segments = slices.Insert(p.State.Segments, i, segment)
		}
	}
	if len(p.State.Segments) > maxSegments {
		return fault.Invalid.New("segments would put the player in more than %d; take them out of one with DELETE …?segment=", maxSegments)
	}
	if len(p.State.Segments) > before {
		p.SaveState()
	}
	return nil
}
