package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/rankcast/rankcast/cache"
	"github.com/rankcast/rankcast/hub"
	"github.com/rankcast/rankcast/rank"
)

func describe(name, help string) *prometheus.Desc { return prometheus.NewDesc(name, help, nil, nil) }

var (
	cacheHits      = describe("rankcast_cache_hits_total", "Pages served from memory.")
	cacheRefills   = describe("rankcast_cache_refills_total", "Pages that the cache read from the store.")
	copiedShards   = describe("rankcast_copied_shards", "Shards of which this node has a copy in memory.")
	copiedBytes    = describe("rankcast_copied_bytes", "The memory that those copies take, of --cache-memory.")
	viewersNow     = describe("rankcast_viewers", "Open WebSockets.")
	viewsNow       = describe("rankcast_views", "Distinct views that they watch.")
	viewersDropped = describe("rankcast_viewers_dropped_total", "Viewers cut off for not reading, or not answering a ping.")
	viewersShed    = describe("rankcast_viewers_shed_total", "Viewers closed by a full node, to make room for a board or caller with less.")
	taskFailures   = describe("rankcast_task_failures_total", "Runs of background tasks that failed on this node. Each runs again.")
	clockOK        = describe("rankcast_clock_ok", "0 while this node's clock is over a minute from the store's, so that it takes no writes.")
)

// parts is a collector of the figures that a node's parts keep for themselves.
type parts struct {
	host  *rank.Host
	cache *cache.Cache
	hub   *hub.Hub
}

func (parts) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{
		cacheHits, cacheRefills, copiedShards, copiedBytes, viewersNow, viewsNow, viewersDropped, viewersShed, taskFailures, clockOK,
	} {
		out <- desc
	}
}

func (p parts) Collect(out chan<- prometheus.Metric) {
	hits, refills := p.cache.Stats()
	viewers, views, dropped := p.hub.Stats()
	out <- prometheus.MustNewConstMetric(cacheHits, prometheus.CounterValue, float64(hits))
	out <- prometheus.MustNewConstMetric(cacheRefills, prometheus.CounterValue, float64(refills))
	out <- prometheus.MustNewConstMetric(viewersNow, prometheus.GaugeValue, float64(viewers))
	out <- prometheus.MustNewConstMetric(viewsNow, prometheus.GaugeValue, float64(views))
	out <- prometheus.MustNewConstMetric(viewersDropped, prometheus.CounterValue, float64(dropped))
	out <- prometheus.MustNewConstMetric(viewersShed, prometheus.CounterValue, float64(p.hub.Shed()))
	out <- prometheus.MustNewConstMetric(taskFailures, prometheus.CounterValue, float64(p.host.TaskFailures()))
	out <- prometheus.MustNewConstMetric(clockOK, prometheus.GaugeValue, oneIf(p.host.Engine().Ready() == nil))

	if local, ok := p.host.Store().(interface{ Stats() (shards, bytes int) }); ok {
		shards, bytes := local.Stats()
		out <- prometheus.MustNewConstMetric(copiedShards, prometheus.GaugeValue, float64(shards))
		out <- prometheus.MustNewConstMetric(copiedBytes, prometheus.GaugeValue, float64(bytes))
	}
}
