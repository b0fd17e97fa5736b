package rank_test

import (
	"fmt"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
)

func TestWriting(t *testing.T) {
	scenarios{
		"bad scores are refused by name, and leave nothing": {`{"events":{"win":3}}`, func(n *node) {
			for fields, reason := range map[string]string{
				`"score":1,"event":"win"`:                             "one of score and event",
				`"score":1,"count":2`:                                 "count goes with event",
				`"event":"loss"`:                                      `"loss"`,
				`"event":"win","count":1.5`:                           "count",
				`"score":1.5`:                                         "whole number",
				`"score":1e999`:                                       "score",
				`"score":1,"tiebreak":1`:                              "tiebreak",
				`"score":1,"id":"a\n"`:                                "id",
				`"score":1,"meta":[]`:                                 "meta",
				`"score":1,"segments":["a\u0000b"]`:                   "segment",
				`"score":1,"segments":[1,2,3,4,5,6,7,8,9]`:            "segments",
				`"score":1,"name":"` + strings.Repeat("海", 101) + `"`: "name",
			} {
				n.refuses("A", fields, fault.Invalid, reason)
			}
			n.refuses(strings.Repeat("x", 129), `"score":1`, fault.Invalid, "player")
			n.Empty(n.tables(n.board(), ""))
		}},
		"events have the server's points": {`{"decimals":1,"events":{"win":3,"draw":0.5}}`, func(n *node) {
			n.post("A", `"event":"win"`)
			n.post("A", `"event":"draw","count":3,"id":"x"`)
			n.NoError(n.peer().put(`{"events":{"draw":1,"ace":10}}`))
			n.True(n.post("A", `"event":"draw","count":3,"id":"x"`).Duplicate, "whatever the event is now worth")
			n.post("A", `"event":"ace"`)
			n.shows("1.A:14.5")
		}},
		"an id counts once for each player, on any node": {`{}`, func(n *node) {
			n.False(n.post("A", `"score":10,"id":"x"`).Duplicate)
			other := n.peer()
			n.Equal(rank.Result{Player: "A", Score: "10", Rank: new(1), Duplicate: true}, other.post("A", `"score":10.0,"id":"x","name":"Ann"`))
			other.refuses("A", `"score":11,"id":"x"`, fault.IDConflict, `"x"`)
			n.False(other.post("B", `"score":3,"id":"x"`).Duplicate)
			n.shows("1.A:10 2.B:3")
			n.Empty(n.page(view{}).Entries[0].Name)
		}},
		"a retry after a lost reply counts once": {`{}`, func(n *node) {
			n.add("A:0")
			n = n.peer() // which calls the store for nothing else
			n.board()
			post := func() error { _, err := n.try("A", `"score":10,"id":"x"`); return err }
			for call := 1; ; call++ {
				reached, err := n.store.interrupt(post, call, replyLost, func() {})
				if !reached {
					break
				}
				n.fails(err, fault.Unavailable, "same id")
			}
			n.shows("1.A:10")
		}},
		"a player is in at most 256 segments": {`{}`, func(n *node) {
			for i := range 32 {
				n.add("A:1", fmt.Sprintf(`"segments":[%[1]d1,%[1]d2,%[1]d3,%[1]d4,%[1]d5,%[1]d6,%[1]d7,%[1]d8]`, i+1))
			}
			n.refuses("A", `"score":1,"segments":["more"]`, fault.Invalid, "256")
			n.add("A:1", `"segments":[11]`)
			n.NoError(n.erase("A", "11"))
			n.add("A:1", `"segments":["more"]`)
			n.shows("1.A:34")
		}},
		"a player's rate holds across nodes": {`{"rate":2,"submit":"scores"}`, func(n *node) {
			own := func(n *node, player, id input.ID) error {
				_, err := n.submit(&rank.Score{Player: player, Score: "1", ID: id, Own: true})
				return err
			}
			n.NoError(own(n, "A", "x"))
			n.NoError(own(n.peer(), "A", ""))
			err := own(n.peer(), "A", "")
			n.fails(err, fault.RateLimited, "2 times a minute")
			n.InDelta(30*time.Second, fault.Of(err).Wait, float64(time.Millisecond))
			n.NoError(own(n, "A", "x"), "a retry is free")
			n.NoError(own(n, "B", ""))
			n.add("A:10")
			n.clock.Advance(31 * time.Second)
			n.NoError(own(n, "A", ""))
			n.shows("1.A:13 2.B:1")
		}},
	}.run(t)
}

func TestGuestsAreLimitedByNetwork(t *testing.T) {
	scenarios{"": {`{"shards":3}`, func(n *node) {
		admit := func(n *node, address string) (*rank.Guest, error) {
			return n.AdmitGuest(ctx, n.name, "Gus", netip.MustParseAddr(address))
		}
		_, err := admit(n, "192.0.2.1")
		n.fails(err, fault.Forbidden, "guests")
		n.NoError(n.put(`{"guests":true}`))

		var ids sync.Map
		together(1000, func(i int) {
			guest, err := n.AdmitGuest(ctx, n.name, "Gus", netip.MustParseAddr(fmt.Sprintf("2001:db8::%x", i)))
			_, taken := ids.LoadOrStore(guest.Player, nil)
			assert.True(n.t, err == nil && !taken, err)
		})
		_, err = admit(n.peer(), "2001:db8::ffff")
		n.fails(err, fault.RateLimited, "1000 guests")
		_, other := admit(n, "2001:db8:0:1::1")
		n.NoError(other)
		n.clock.Advance(fault.Of(err).Wait)
		_, err = admit(n, "2001:db8::ffff")
		n.NoError(err)
	}}}.run(t)
}

func together(count int, do func(i int)) {
	var group sync.WaitGroup
	for i := range count {
		group.Go(func() { do(i) })
	}
	group.Wait()
}

func TestNodesAtOnce(t *testing.T) {
	scenarios{
		// Nobody rests until everybody has had their turns, so a node that starved would never finish.
		"four add to one player, and none starves": {`{}`, func(n *node) {
			const turns = 25
			nodes := []*node{n, n.peer(), n.peer(), n.peer()}
			var total, satisfied atomic.Int64
			together(2*len(nodes), func(i int) {
				for turn := 1; satisfied.Load() < int64(2*len(nodes)) && !n.t.Failed(); turn++ {
					_, err := nodes[i/2].try("A", `"score":1`)
					assert.NoError(n.t, err)
					if total.Add(1); turn == turns {
						satisfied.Add(1)
					}
				}
			})
			n.shows(fmt.Sprint("1.A:", total.Load()))
		}},
		"two take the same ids": {`{` + everyWindow + `}`, func(n *node) {
			nodes := []*node{n, n.peer()}
			var counted atomic.Int64
			together(80, func(i int) {
				row, err := nodes[i%2].try("A", fmt.Sprintf(`"score":10,"id":%d`, i/8))
				if assert.NoError(n.t, err) && !row.Duplicate {
					counted.Add(1)
				}
			})
			n.EqualValues(10, counted.Load())
			n.shows("1.A:100", "carried")
		}},
	}.run(t)
}
