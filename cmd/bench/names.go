package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

// A searchReply is what the benchmark checks of a search by name.
type searchReply struct {
	Entries []struct {
		Name string `json:"name"`
	} `json:"entries"`
	Partial  bool `json:"partial"`
	Settling bool `json:"settling"`
}

// nameSearches measures the index of a board whose players all have names of two words, and a reader's searches of it.
func nameSearches(ctx context.Context, r *runner) (*table, error) {
	t := newTable("Finding one of "+count(r.Players)+" players by name", "Store", "What", "Result", "Target")
	return t, r.eachStore(func(kind store) error {
		s, err := r.deployEmpty(ctx, kind)
		if err != nil {
			return err
		}
		report := func(what, result, target string) { t.add(s.title, what, result, target) }
		if err = r.addNamedPlayers(ctx, s); err != nil {
			return err
		}
		if err = r.indexNames(ctx, s, report); err != nil {
			return err
		}
		for _, search := range []struct {
			what, segment string
			letters       int
		}{{"One letter", "", 1}, {"Three letters", "", 3}, {"A whole name", "", 100}, {"One letter, in a segment of 1 in 500", "few", 1}} {
			if err = r.timeSearches(ctx, s, search.what, search.segment, search.letters, report); err != nil {
				return err
			}
		}
		return nil
	})
}

const (
	namedPath = "/v1/boards/named"

	// One player in fewOneIn scores in the segment "few".
	fewOneIn = 500
)

// nameOf gives a player one of 2,500 first names and one of 125,000 last names.
func nameOf(player int) string {
	const consonants, vowels = "bdklmnprst", "aeiou"
	random, name := rand.New(rand.NewPCG(uint64(player), 3)), []byte{}
	for syllable := range 5 {
		if syllable == 2 {
			name = append(name, ' ')
		}
		name = append(name, consonants[random.IntN(len(consonants))], vowels[random.IntN(len(vowels))])
	}
	return string(name)
}

func (r *runner) addNamedPlayers(ctx context.Context, s *deployment) error {
	r.logf("Adding %s named players (%s)", count(r.Players), s.name)
	var file strings.Builder
	file.WriteString("player,score,name,segments\n")
	for player := range r.Players {
		segment := ""
		if player%fewOneIn == 0 {
			segment = "few"
		}
		fmt.Fprintf(&file, "%s,%d,%s,%s\n", playerID(player), 1+player, nameOf(player), segment)
	}
	if err := adminCall(ctx, s.node, http.MethodPut, namedPath, "{}", nil); err != nil {
		return err
	}
	return fetch(ctx, http.MethodPost, s.node.URL()+namedPath+"/import", adminKey, strings.NewReader(file.String()), nil)
}

// indexNames makes the first search, and waits for the index. It measures memory only on Redis, as lists does.
func (r *runner) indexNames(ctx context.Context, s *deployment, report addRow) (err error) {
	var before float64
	if s.redis {
		if before, err = s.memory(ctx); err != nil {
			return err
		}
	}
	began := time.Now()
	err = pollUntil(ctx, jobTimeout, func() (bool, error) {
		var reply searchReply
		err := adminCall(ctx, s.node, http.MethodGet, namedPath+"/players?name=ba", "", &reply)
		return !reply.Settling, err
	})
	if report("From the first search to a whole index", seconds(time.Since(began)), ""); err != nil || !s.redis {
		return err
	}
	after, err := s.memory(ctx)
	report("The index's memory for each player", fmt.Sprintf("%.0f bytes", (after-before)/float64(r.Players)), "")
	return err
}

// timeSearches searches, on one connection and with a token, for the first letters of players' names.
func (r *runner) timeSearches(ctx context.Context, s *deployment, what, segment string, letters int, report addRow) error {
	const searches, targetMillis = 500, 10
	var reader struct {
		Token string `json:"token"`
	}
	if err := adminCall(ctx, s.node, http.MethodPost, "/v1/tokens", `{"boards":["named"]}`, &reader); err != nil {
		return err
	}
	times := make([]time.Duration, searches)
	err := distribute(ctx, s.node.Addr(), 1, searches, func(_ context.Context, c *client, i int) error {
		name := nameOf(i * fewOneIn % r.Players / fewOneIn * fewOneIn)
		query := url.Values{"name": {name[:min(letters, len(name))]}}
		if segment != "" {
			query.Set("segment", segment)
		}
		began := time.Now()
		body, err := c.send(reader.Token, http.MethodGet, namedPath+"/players?"+query.Encode(), "")
		if times[i] = time.Since(began); err != nil {
			return err
		}
		return checkSearch(body, query.Get("name"))
	})
	if slices.Sort(times); err == nil {
		p99 := times[searches*99/100]
		report(what+", p50 and p99", millis(times[searches/2])+"; "+millis(p99), atMost(p99.Seconds()*1e3, targetMillis, " ms"))
	}
	return err
}

// checkSearch checks the reply to a search that some player matches.
func checkSearch(body []byte, prefix string) error {
	var reply searchReply
	if err := json.Unmarshal(body, &reply); err != nil {
		return err
	}
	right := !reply.Settling && (len(reply.Entries) > 0 || reply.Partial)
	for i, e := range reply.Entries {
		right = right && strings.Contains(" "+e.Name, " "+prefix) && (i == 0 || reply.Entries[i-1].Name <= e.Name)
	}
	if !right {
		return fmt.Errorf("wrong search for %q: %s", prefix, body)
	}
	return nil
}
