# Prometheus alert rules for Rankcast. docs/monitoring.md says how to use them.
# A backlog is the same on every node of an installation, so those rules take the largest in each job.
groups:
  - name: rankcast
    rules:
      - alert: RankcastNodeDown
        expr: up{job=~"rankcast.*"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "Prometheus cannot scrape {{ $labels.instance }}."}

      - alert: RankcastStoreDown
        expr: rankcast_store_up == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} cannot reach its store, and takes no scores."}

      - alert: RankcastDatabaseDown
        expr: rankcast_database_up == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} cannot reach its database, and takes no scores."}

      - alert: RankcastClockWrong
        expr: rankcast_clock_ok == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "The clock of {{ $labels.instance }} is over a minute from the store's, so it takes no scores."}

      - alert: RankcastRequestsFailing
        expr: |
          sum by (job) (rate(rankcast_requests_total{status=~"5.."}[5m]))
            / sum by (job) (rate(rankcast_requests_total{route=~"/v1/.*"}[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "{{ $value | humanizePercentage }} of requests fail. The log and rankcast_refusals_total say why."}

      - alert: RankcastInternalError
        expr: sum by (job, instance) (increase(rankcast_refusals_total{code="internal"}[10m])) > 0
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} answered with a 500. Its log has the cause."}

      - alert: RankcastScoresSlow
        expr: |
          histogram_quantile(0.99, sum by (job, le) (
            rate(rankcast_request_duration_seconds_bucket{method="POST", route="/v1/boards/{board}/scores"}[5m])
          )) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Over 1% of scores take more than 250 ms."}

      - alert: RankcastViewersRefused
        expr: |
          sum by (job, instance) (rate(rankcast_refusals_total{code=~"too_many_viewers|too_many_views"}[5m]))
            + sum by (job, instance) (rate(rankcast_viewers_shed_total[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} is full. Add a node, or raise --max-viewers and --max-views."}

      - alert: RankcastTasksLate
        expr: max by (job) (rankcast_tasks_overdue) > 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Background tasks are waiting, so periods, results and webhooks are late."}

      - alert: RankcastTasksFailing
        expr: sum by (job) (rate(rankcast_task_failures_total[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "A background task keeps failing. The log names it."}

      - alert: RankcastWebhookFailing
        expr: max by (job) (rankcast_webhooks_failing) > 0
        for: 30m
        labels: {severity: warning}
        annotations: {summary: "A webhook's receiver keeps failing. Each event is given up after three days."}

      - alert: RankcastWebhooksBehind
        expr: max by (job) (rankcast_webhook_backlog) > 10000
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "Over 10,000 events are waiting for webhooks."}

      - alert: RankcastQueueDown
        expr: max by (job, queue) (rankcast_queue_up) == 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "No node can read the queue {{ $labels.queue }}. The log says why."}

      - alert: RankcastQueueBehind
        expr: |
          max by (job, queue) (rankcast_queue_backlog) > 10000
            and max by (job, queue) (deriv(rankcast_queue_backlog[5m])) >= 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "The queue {{ $labels.queue }} has over 10,000 messages waiting, and is not shrinking."}
