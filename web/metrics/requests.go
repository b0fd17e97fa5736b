package metrics

import (
	"net/http"
	"regexp"
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// A requestKind is the labels of a request. The router has a fixed set of methods and routes, so there are few.
type requestKind struct {
	method, route string
	status        int
}

type requestSeries struct {
	count    prometheus.Counter
	duration prometheus.Observer // nil for a WebSocket, which lasts as long as its viewer stays
}

type requests struct {
	counts    *prometheus.CounterVec
	durations *prometheus.HistogramVec

	mu     sync.RWMutex
	series map[requestKind]requestSeries // spares each request formatting its labels, and a look-up in each vector
}

func newRequests(factory promauto.Factory) *requests {
	labels := []string{"method", "route", "status"}
	return &requests{
		counts: factory.NewCounterVec(prometheus.CounterOpts{Name: "rankcast_requests_total", Help: "Requests that were answered."}, labels),
		durations: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "rankcast_request_duration_seconds",
			Help:    "From the arrival of a request's headers to the end of its reply. WebSockets are left out.",
			Buckets: []float64{0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10},
		}, labels),
		series: map[requestKind]requestSeries{},
	}
}

// Answered counts a request. Route is the router's pattern, such as /v1/boards/:board, or empty if none matched.
func (m *Metrics) Answered(method, route string, status int, took time.Duration) {
	kind := requestKind{method, route, status}
	if route == "" { // the method is then any text that the client sent
		kind.method, kind.route = "other", "other"
	}
	m.requests.mu.RLock()
	series, known := m.requests.series[kind]
	m.requests.mu.RUnlock()
	if !known {
		series = m.requests.add(kind)
	}
	if series.count.Inc(); series.duration != nil {
		series.duration.Observe(took.Seconds())
	}
}

var routeParameter = regexp.MustCompile(`[:*](\w+)`)

func (r *requests) add(kind requestKind) requestSeries {
	labels := []string{kind.method, routeParameter.ReplaceAllString(kind.route, "{$1}"), strconv.Itoa(kind.status)} // as OpenAPI writes a path
	series := requestSeries{count: r.counts.WithLabelValues(labels...)}
	if kind.status != http.StatusSwitchingProtocols {
		series.duration = r.durations.WithLabelValues(labels...)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.series[kind] = series
	return series
}
