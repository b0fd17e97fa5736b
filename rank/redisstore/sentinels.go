package redisstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	// sentinelTimeout is how long silent Sentinels may hold a write up.
	sentinelTimeout = 500 * time.Millisecond

	// A Sentinel promotes no replica whose link has been down for this many times down-after-milliseconds.
	staleLinkFactor = 10
)

// sentinels asks the Sentinels of one master which replicas it may do without.
// All its methods may be called at once.
type sentinels struct {
	masterName string
	options    redis.Options // for any of them, but for Addr
	asking     sync.WaitGroup
	runIDs     sync.Map // a server's address to its run id

	mu      sync.Mutex
	clients map[string]*redis.Client // by address; nil once closed
	latest  map[string]opinion       // by address
}

// An opinion is what one Sentinel says of the master.
type opinion struct {
	from     string // its id, as it can have two addresses
	master   string // the run id of the server that it takes for the master
	replicas roster
	peers    []string
	at       time.Time
	err      error
}

func newSentinels(masterName string, addrs []string, options redis.Options) *sentinels {
	s := &sentinels{masterName: masterName, options: options, clients: map[string]*redis.Client{}, latest: map[string]opinion{}}
	s.meet(addrs)
	return s
}

// needed returns how many replicas must confirm a write to the server with this
// run id. A failover takes a majority of the Sentinels, so only a majority that
// names this server can excuse a replica. Without one, all are needed.
func (s *sentinels) needed(ctx context.Context, runID string, online []string) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, sentinelTimeout)
	defer cancel()

	opinions, asked, agreed := make(chan opinion), map[string]bool{}, map[string]bool{}
	began, needed := time.Now(), 0
	var failure error
	for heard := 0; heard < s.askTheRest(ctx, asked, opinions) && ctx.Err() == nil; heard++ {
		select {
		case <-ctx.Done():
		case o := <-opinions:
			if failure = cmp.Or(failure, o.err); o.master == runID {
				agreed[o.from], needed = true, max(needed, o.replicas.needed(online))
			}
		}
		if voters, _ := s.known(); len(agreed) > voters/2 {
			s.forgetBefore(began)
			return needed, nil
		}
	}
	voters, replicas := s.known()
	if voters == 0 {
		return 0, fmt.Errorf("no Sentinel has listed them: %w", cmp.Or(failure, ctx.Err(), redis.ErrClosed))
	}
	return replicas, nil
}

// known returns the most Sentinels and replicas that any Sentinel last told of.
func (s *sentinels) known() (voters, replicas int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, o := range s.latest {
		voters, replicas = max(voters, len(o.peers)+1), max(replicas, len(o.replicas))
	}
	return voters, replicas
}

// forgetBefore drops old opinions, or a Sentinel that was retired would be believed for ever.
func (s *sentinels) forgetBefore(t time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.latest, func(_ string, o opinion) bool { return o.at.Before(t) })
}

// askTheRest asks those that are not yet in asked, and returns how many now are.
// An answer that comes after ctx has ended is still remembered.
func (s *sentinels) askTheRest(ctx context.Context, asked map[string]bool, opinions chan<- opinion) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	for addr, client := range s.clients {
		if asked[addr] {
			continue
		}
		asked[addr] = true
		s.asking.Go(func() {
			o := s.ask(context.WithoutCancel(ctx), client)
			s.remember(addr, o)
			select {
			case opinions <- o:
			case <-ctx.Done():
			}
		})
	}
	return len(asked)
}

func (s *sentinels) ask(ctx context.Context, client *redis.Client) opinion {
	id := redis.NewStringCmd(ctx, "sentinel", "myid")
	peers := redis.NewMapStringStringSliceCmd(ctx, "sentinel", "sentinels", s.masterName)
	replicas := redis.NewMapStringStringSliceCmd(ctx, "sentinel", "replicas", s.masterName)
	master := redis.NewMapStringStringCmd(ctx, "sentinel", "master", s.masterName) // last, to show a failover that came between
	_, err := client.Pipelined(ctx, func(pipe redis.Pipeliner) error { return pipe.BatchProcess(ctx, id, peers, replicas, master) })
	if err != nil {
		return opinion{err: err}
	}
	o := opinion{from: id.Val(), master: s.identify(master.Val()), at: time.Now()}
	for _, peer := range peers.Val() {
		o.peers = append(o.peers, net.JoinHostPort(peer["ip"], peer["port"]))
	}
	for _, fields := range replicas.Val() {
		s.identify(fields)
		o.replicas = append(o.replicas, replica{addr: addrOf(fields), excused: sentinelExcuses(fields)})
	}
	return o
}

// identify returns a server's run id, and keeps it: for up to ten seconds after
// a promotion, a Sentinel gives only the new master's address.
func (s *sentinels) identify(fields map[string]string) string {
	if id := fields["runid"]; id != "" {
		s.runIDs.Store(addrOf(fields), id)
		return id
	}
	kept, _ := s.runIDs.Load(addrOf(fields))
	id, _ := kept.(string)
	return id
}

func addrOf(fields map[string]string) string { return fields["ip"] + ":" + fields["port"] }

// sentinelExcuses reads an entry of SENTINEL REPLICAS. A replica that is only
// "disconnected" is not excused: it can be promoted the moment that it is back.
func sentinelExcuses(fields map[string]string) bool {
	linkDown, _ := strconv.Atoi(fields["master-link-down-time"])
	downAfter, _ := strconv.Atoi(fields["down-after-milliseconds"])
	return slices.Contains(strings.Split(fields["flags"], ","), "s_down") ||
		fields["slave-priority"] == "0" ||
		linkDown > staleLinkFactor*downAfter ||
		fields["master-host"] == "?" // never seen to be a replica, as the master that was just replaced
}

func (s *sentinels) remember(addr string, o opinion) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if o.err == nil && s.clients != nil {
		s.latest[addr] = o
		s.meet(o.peers)
	}
}

func (s *sentinels) meet(addrs []string) {
	for _, addr := range addrs {
		if s.clients[addr] == nil {
			options := s.options
			options.Addr = addr
			s.clients[addr] = redis.NewClient(&options)
		}
	}
}

// close returns once no question is under way.
func (s *sentinels) close() (err error) {
	defer s.asking.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, client := range s.clients {
		err = errors.Join(err, client.Close())
	}
	s.clients = nil
	return err
}
