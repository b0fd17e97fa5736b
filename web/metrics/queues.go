package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/rankcast/rankcast/rank/feature/queue"
)

// A queue's name is the operator's own, and has no address or password in it.
var (
	queueBacklog = prometheus.NewDesc("rankcast_queue_backlog", "Messages in a queue that no node has counted yet, when this node last saw it.", []string{"queue"}, nil)
	queueUp      = prometheus.NewDesc("rankcast_queue_up", "1 if this node reads a queue or could, and 0 if something stops it.", []string{"queue"}, nil)
)

// AddQueues adds a series of each gauge for each queue that the node consumes.
func (m *Metrics) AddQueues(queues *queue.Feature) { m.registry.MustRegister(queueGauges{queues}) }

type queueGauges struct{ *queue.Feature }

func (queueGauges) Describe(out chan<- *prometheus.Desc) {
	out <- queueBacklog
	out <- queueUp
}

func (g queueGauges) Collect(out chan<- prometheus.Metric) {
	for _, status := range g.Statuses() {
		up := 0.0
		if status.Err == nil {
			up = 1
		}
		out <- prometheus.MustNewConstMetric(queueBacklog, prometheus.GaugeValue, float64(status.Backlog), status.Name)
		out <- prometheus.MustNewConstMetric(queueUp, prometheus.GaugeValue, up, status.Name)
	}
}
