package metrics

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/webhooks"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/sqlstore"
)

// probeTimeout is half of the time that Prometheus gives a scrape by default.
const probeTimeout = 5 * time.Second

// overdue is how long a task waits before it counts as late.
const overdue = time.Minute

var (
	storeUp         = describe("rankcast_store_up", "1 if the store answered during this scrape.")
	storePing       = describe("rankcast_store_ping_seconds", "How long it took to answer.")
	databaseUp      = describe("rankcast_database_up", "1 if the SQL database, or the embedded store's file, answered during this scrape.")
	backlogEntries  = describe("rankcast_journal_backlog_entries", "Entries in the SQL journal that are not yet in a checkpoint, from all nodes.")
	backlogBytes    = describe("rankcast_journal_backlog_bytes", "The size of those entries.")
	taskBacklog     = describe("rankcast_task_backlog", "Background tasks that are due and have not started, from all nodes. Those of one shard count as one.")
	tasksOverdue    = describe("rankcast_tasks_overdue", "Those of them that were due over a minute ago.")
	webhookBacklog  = describe("rankcast_webhook_backlog", "Events that webhooks have yet to deliver, on all boards.")
	webhooksFailing = describe("rankcast_webhooks_failing", "Webhooks that have a backlog, and whose last attempt failed.")
)

// A probe is a collector that asks the store for its gauges at each scrape. It leaves out those that
// it cannot read, as zero would say that all is well. The registry runs all probes at once.
type probe struct {
	gauges []*prometheus.Desc
	read   func(ctx context.Context, set func(*prometheus.Desc, float64))
}

func (p probe) Describe(out chan<- *prometheus.Desc) {
	for _, gauge := range p.gauges {
		out <- gauge
	}
}

func (p probe) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	p.read(ctx, func(gauge *prometheus.Desc, value float64) {
		out <- prometheus.MustNewConstMetric(gauge, prometheus.GaugeValue, value)
	})
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

func probeStore(host *rank.Host) probe {
	return probe{[]*prometheus.Desc{storeUp, storePing}, func(ctx context.Context, set func(*prometheus.Desc, float64)) {
		began := time.Now()
		heads, err := host.Store().Heads(ctx, []store.Shard{rank.CatalogShard})
		up := err == nil && !heads[0].Stale
		if set(storeUp, oneIf(up)); up {
			set(storePing, time.Since(began).Seconds())
		}
	}}
}

func probeDatabase(host *rank.Host) probe {
	return probe{[]*prometheus.Desc{databaseUp, backlogEntries, backlogBytes}, func(ctx context.Context, set func(*prometheus.Desc, float64)) {
		database, journalled := host.Store().(interface{ DB() *sqlstore.DB })
		if !journalled {
			return
		}
		entries, bytes, err := database.DB().Backlog(ctx)
		if set(databaseUp, oneIf(err == nil)); err == nil {
			set(backlogEntries, float64(entries))
			set(backlogBytes, float64(bytes))
		}
	}}
}

func probeTasks(host *rank.Host) probe {
	return probe{[]*prometheus.Desc{taskBacklog, tasksOverdue}, func(ctx context.Context, set func(*prometheus.Desc, float64)) {
		for gauge, age := range map[*prometheus.Desc]time.Duration{taskBacklog: 0, tasksOverdue: overdue} {
			count, err := host.TaskBacklog(ctx, host.Now().Add(-age))
			if err != nil {
				return
			}
			set(gauge, float64(count))
		}
	}}
}

// AddWebhooks adds the backlog of webhooks. Call it at most once.
func (m *Metrics) AddWebhooks(feature *webhooks.Feature) {
	m.registry.MustRegister(probe{[]*prometheus.Desc{webhookBacklog, webhooksFailing}, func(ctx context.Context, set func(*prometheus.Desc, float64)) {
		if deliveries, failing, err := feature.Backlog(ctx); err == nil {
			set(webhookBacklog, float64(deliveries))
			set(webhooksFailing, float64(failing))
		}
	}})
}
