// Bench is the load generator behind every published figure. It starts its own servers on loopback, measures them
// alternately with a baseline, and prints Markdown. A refused request or a wrong board fails the run. A missed target
// is only reported.
//
// To add a kind of request, add a line to workloads. Add a store to stores, a kind of board to shapes, and anything
// else to scenarios.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
)

// A scenario is a benchmark that can be named on the command line.
type scenario struct {
	name string
	run  func(context.Context, *runner) (*table, error)
}

var scenarios = append(workloadScenarios(),
	scenario{"wrk", topUnderWrk},
	scenario{"busy", topUnderWrites},
	scenario{"latency", oneClient},
	scenario{"contend", fourNodes},
	scenario{"fanout", fanOut},
	scenario{"memory", redisMemory},
	scenario{"open", embeddedOpen},
	scenario{"files", embeddedFiles},
	scenario{"windows", windowCosts},
	scenario{"rollover", rollovers},
	scenario{"quiz", hostedQuestion},
	scenario{"me", ownRanks},
	scenario{"scale", atScale},
	scenario{"shards", shardCosts},
	scenario{"shard-rank", shardedRank},
	scenario{"rows", rowCosts},
	scenario{"boards", shapeCosts},
	scenario{"small", smallBoards},
	scenario{"views", distinctViews},
	scenario{"soak", soak},
	scenario{"reconnect", reconnect},
	scenario{"stalled", stalledViewers},
	scenario{"overload", overload},
	scenario{"transfer", transfers},
	scenario{"features", features},
	scenario{"names", nameSearches},
	scenario{"across", acrossBoards},
	scenario{"kept", keptWrites},
	scenario{"strikes", keptChanges},
	scenario{"rerank", slowestRerank},
	scenario{"league", leagueCosts},
	scenario{"league-end", leagueEnds},
	scenario{"groups", watchedLeague},
	scenario{"team-sum", teamCosts("All members count", `{"operator":"sum"}`)},
	scenario{"team-best", teamCosts("The best 5 count", `{"operator":"sum","best":5}`)},
	scenario{"queue", queueDrains},
	scenario{"tour-contest", contestTimes},
	scenario{"tour-plain", interfaceTimes}, // last, because it changes the settings of the shared boards
)

// groups are names for several scenarios.
var groups = map[string][]string{
	"headline": {"write", "write-many", "client", "top", "rank", "around", "batch"},
	"leagues":  {"league", "league-end", "groups"},
	"shapes":   {"boards", "small", "views"},
	"strain":   {"soak", "reconnect", "stalled", "overload"},
	"targets":  {"write", "write-many", "client", "rank", "around", "batch", "wrk", "me", "shard-rank", "rows"},
	"tour":     {"tour-contest", "tour-plain"},
	"teams":    {"team-sum", "team-best"},
}

func (o *options) selects(scenario string) bool {
	return len(o.Scenarios) == 0 || slices.ContainsFunc(o.Scenarios, func(name string) bool {
		return name == scenario || slices.Contains(groups[name], scenario)
	})
}

type options struct {
	Scenarios []string `arg:"" optional:"" enum:"${scenarios}" help:"Any of ${enum}. Default: all."`

	Server      string        `type:"existingfile" default:"./rankcast" help:"The built server."`
	Stores      []string      `enum:"${stores}" default:"${stores}" help:"The stores to send requests to."`
	Players     int           `default:"1000000" help:"Players on the board."`
	Connections int           `default:"64" help:"Connections that send requests; write-many and client use eight times as many, and batch a quarter."`
	Duration    time.Duration `default:"5s" help:"The length of one measurement."`
	Rounds      int           `default:"3" help:"Measurements of each kind; the median is printed."`
	Viewers     int           `default:"10000" help:"Viewers, and players of the quiz."`
	WriteRates  []int         `default:"2,100" help:"Writes a second in fanout; stalled takes the highest."`
	Rate        int           `default:"2500" help:"Writes a second in rollover, me, scale and soak."`
	Linger      time.Duration `default:"90s" help:"How long rollover waits for memory to come back."`
	Shards      []int         `default:"4,16" help:"The numbers of shards to set against one."`
	Shapes      []string      `enum:"${shapes}" default:"${shapes}" help:"The shapes in boards."`
	Boards      int           `default:"10000" help:"Boards in small; across takes up to 1,000."`
	Soak        time.Duration `default:"3m" help:"The length of soak, for each store."`
	Owners      int           `default:"100000" help:"Players with a location and a list in features."`
	Rewrites    int           `default:"6" help:"Times that every player is written again in files."`

	Chart string `type:"path" placeholder:"FILE.svg" help:"Draw the rates of write, top, rank and around."`

	Podium        loopback `group:"Peers" placeholder:"URL" help:"A running Podium, for write, top, rank and around."`
	Nakama        loopback `group:"Peers" placeholder:"URL" and:"nakama" help:"A running Nakama, likewise. It needs a leaderboard called bench: descending, incr, with ranks."`
	NakamaKey     string   `group:"Peers" and:"nakama" help:"Its session.encryption_key, to sign the players' sessions."`
	Centrifugo    loopback `group:"Peers" placeholder:"URL" and:"centrifugo" help:"A newly started Centrifugo that lets anonymous clients subscribe, for fanout."`
	CentrifugoKey string   `group:"Peers" and:"centrifugo" help:"Its http_api.key."`
	CentrifugoPID int      `group:"Peers" and:"centrifugo" name:"centrifugo-pid" help:"Its process, to read its memory."`
}

// Validate is called by kong.
func (o *options) Validate() error {
	switch {
	case o.Players < minPlayers || o.Players > maxPlayers:
		return fmt.Errorf("--players must be from %d to %d", minPlayers, maxPlayers)
	case o.Rewrites < 2:
		return errors.New("--rewrites must be 2 or more")
	case min(o.Viewers, o.Owners) < 2*leaders:
		return fmt.Errorf("--viewers and --owners must be %d or more", 2*leaders)
	case min(o.Duration, o.Soak) <= 0 || slices.Min(append([]int{o.Connections, o.Rounds, o.Rate, o.Boards}, o.WriteRates...)) < 1:
		return errors.New("--duration, --soak, --connections, --rounds, --rate, --boards and --write-rates must be above zero")
	}
	return nil
}

func main() {
	serveHelperIfAsked()

	// Like wrk with one thread, the generator leaves the other cores to the servers.
	runtime.GOMAXPROCS(1)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, report, progress io.Writer) (err error) {
	o, err := parse(args)
	if err != nil {
		return err
	}
	r, err := newRunner(o, progress)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.close()) }()

	fmt.Fprintf(report, "%s on %s/%s, with %d cores shared by every process. Medians of %d rounds of %s.\n",
		runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), o.Rounds, o.Duration)
	for _, s := range scenarios {
		if !o.selects(s.name) {
			continue
		}
		r.logf("Running %s", s.name)
		t, err := s.run(ctx, r)
		if err = errors.Join(cmp.Or(context.Cause(ctx), err), r.cleanUp()); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		t.print(report, s.name)
	}
	if o.Chart == "" {
		return nil
	}
	return writeChart(o.Chart, fmt.Sprintf("Requests a second: %s players, %d connections, %d cores shared by every process",
		count(o.Players), o.Connections, runtime.NumCPU()), r.bars)
}

func parse(args []string) (options, error) {
	var o options
	_, err := kong.Must(&o, kong.Name("bench"),
		kong.Description("Measures Rankcast beside a hand-written handler and a bare server, and prints Markdown."),
		kong.Vars{
			"scenarios": strings.Join(slices.Concat(each(scenarios, func(s scenario) string { return s.name }), slices.Sorted(maps.Keys(groups))), ","),
			"shapes":    strings.Join(each(shapes(minPlayers), func(s shape) string { return s.name }), ","),
			"stores":    strings.Join(each(stores, func(s store) string { return s.name }), ","),
		},
	).Parse(args)
	return o, err
}
