// Package metrics describes a node to Prometheus.
//
// A request costs it one look-up and a few atomic additions. It also counts once for each batch,
// and reads everything else when it is scraped. No label holds a user's text.
package metrics

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/rankcast/rankcast/cache"
	"github.com/rankcast/rankcast/hub"
	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// Metrics is an http.Handler that checks no credential. All its methods may be called at once.
type Metrics struct {
	http.Handler
	registry *prometheus.Registry
	requests *requests
	refusals map[rank.Code]prometheus.Counter
}

// New starts to count. Call it before the parts are used. Each code has a series
// from the start, so that its first refusal shows as an increase.
func New(host *rank.Host, pages *cache.Cache, viewers *hub.Hub, codes []rank.Code) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), parts{host, pages, viewers})
	registry.MustRegister(probeStore(host), probeDatabase(host), probeTasks(host))
	factory := promauto.With(registry)
	countWrites(factory, host)
	timeNotices(factory, pages)

	m := &Metrics{
		// If one collector fails, the other metrics are still served.
		Handler:  promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError}),
		registry: registry,
		requests: newRequests(factory),
		refusals: map[rank.Code]prometheus.Counter{},
	}
	refusals := factory.NewCounterVec(prometheus.CounterOpts{Name: "rankcast_refusals_total", Help: "Requests answered with an error."}, []string{"code"})
	for _, code := range codes {
		m.refusals[code] = refusals.WithLabelValues(string(code))
	}
	return m
}

// Refused counts a request that was answered with an error.
func (m *Metrics) Refused(code rank.Code) {
	if counter, known := m.refusals[code]; known {
		counter.Inc()
	}
}

func countWrites(factory promauto.Factory, host *rank.Host) {
	batches := factory.NewCounter(prometheus.CounterOpts{Name: "rankcast_batches_total", Help: "Batches of this node that changed the store."})
	writes := factory.NewCounter(prometheus.CounterOpts{Name: "rankcast_writes_total", Help: "Scores, corrections and background steps in those batches that changed a player's rows."})
	host.OnCommit(func(n store.Notice) {
		if n.Previous == n.Head.Position {
			return
		}
		note, _ := rank.DecodeNote(n.Note) // this node encoded it
		named := 0
		for range note.MovedPlayers() {
			named++
		}
		batches.Inc()
		writes.Add(float64(named))
	})
}

func timeNotices(factory promauto.Factory, pages *cache.Cache) {
	lag := factory.NewHistogram(prometheus.HistogramOpts{
		Name:    "rankcast_invalidation_lag_seconds",
		Help:    "From any node sending a batch to this node's cache hearing of it. It includes the difference between their clocks.",
		Buckets: prometheus.ExponentialBuckets(0.00025, 2, 15),
	})
	pages.OnChange(func(_ store.Shard, note *rank.Note) {
		if note.Sent != 0 {
			lag.Observe(max(0, time.Since(time.UnixMicro(note.Sent)).Seconds()))
		}
	})
}
