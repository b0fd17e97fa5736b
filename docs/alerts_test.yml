# Tests of alerts.yml. Run them with: promtool test rules docs/alerts_test.yml
# Each has a time at which its alert must be silent, and one at which it must fire. Samples are a minute apart.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a node that stays down, and not a restart or another program
    interval: 1m
    input_series:
      - {series: 'up{job="rankcast", instance="a"}', values: 1 0x10}
      - {series: 'up{job="rankcast", instance="b"}', values: 1 0 1x10}
      - {series: 'up{job="redis", instance="c"}', values: 0x10}
    alert_rule_test:
      - {eval_time: 2m, alertname: RankcastNodeDown}
      - eval_time: 3m
        alertname: RankcastNodeDown
        exp_alerts:
          - exp_labels: {severity: critical, job: rankcast, instance: a}
            exp_annotations: {summary: "Prometheus cannot scrape a."}

  - name: a store that stays down, and not a failover
    interval: 1m
    input_series:
      - {series: 'rankcast_store_up{job="rankcast", instance="a"}', values: 1 0x10}
      - {series: 'rankcast_store_up{job="rankcast", instance="b"}', values: 1 0 1x10}
    alert_rule_test:
      - {eval_time: 1m, alertname: RankcastStoreDown}
      - eval_time: 2m
        alertname: RankcastStoreDown
        exp_alerts:
          - exp_labels: {severity: critical, job: rankcast, instance: a}
            exp_annotations: {summary: "a cannot reach its store, and takes no scores."}

  - name: a database that stays down
    interval: 1m
    input_series:
      - {series: 'rankcast_database_up{job="rankcast", instance="a"}', values: 1 0x10}
      - {series: 'rankcast_database_up{job="rankcast", instance="b"}', values: 1x10}
    alert_rule_test:
      - {eval_time: 1m, alertname: RankcastDatabaseDown}
      - eval_time: 2m
        alertname: RankcastDatabaseDown
        exp_alerts:
          - exp_labels: {severity: critical, job: rankcast, instance: a}
            exp_annotations: {summary: "a cannot reach its database, and takes no scores."}

  - name: a wrong clock
    interval: 1m
    input_series:
      - {series: 'rankcast_clock_ok{job="rankcast", instance="a"}', values: 1 0x10}
      - {series: 'rankcast_clock_ok{job="rankcast", instance="b"}', values: 1x10}
    alert_rule_test:
      - {eval_time: 1m, alertname: RankcastClockWrong}
      - eval_time: 2m
        alertname: RankcastClockWrong
        exp_alerts:
          - exp_labels: {severity: critical, job: rankcast, instance: a}
            exp_annotations: {summary: "The clock of a is over a minute from the store's, so it takes no scores."}

  - name: the server's failures, and not the clients' mistakes
    interval: 1m
    input_series:
      - {series: 'rankcast_requests_total{job="rankcast", instance="a", route="/v1/scores", status="200"}', values: 0+500x40}
      - {series: 'rankcast_requests_total{job="rankcast", instance="a", route="/v1/scores", status="400"}', values: 0+400x40}
      - {series: 'rankcast_requests_total{job="rankcast", instance="a", route="/v1/scores", status="503"}', values: 0x20 100+100x19}
    alert_rule_test:
      - {eval_time: 20m, alertname: RankcastRequestsFailing}
      - eval_time: 35m
        alertname: RankcastRequestsFailing
        exp_alerts:
          - exp_labels: {severity: critical, job: rankcast}
            exp_annotations: {summary: "10% of requests fail. The log and rankcast_refusals_total say why."}

  - name: one internal error
    interval: 1m
    input_series:
      - {series: 'rankcast_refusals_total{job="rankcast", instance="a", code="internal"}', values: 0x5 1x10}
      - {series: 'rankcast_refusals_total{job="rankcast", instance="a", code="forbidden"}', values: 0+5x15}
    alert_rule_test:
      - {eval_time: 5m, alertname: RankcastInternalError}
      - eval_time: 7m
        alertname: RankcastInternalError
        exp_alerts:
          - exp_labels: {severity: warning, job: rankcast, instance: a}
            exp_annotations: {summary: "a answered with a 500. Its log has the cause."}

  - name: slow scores, and not slow imports
    interval: 1m
    input_series:
      - {series: 'rankcast_request_duration_seconds_bucket{job="rankcast", instance="a", method="POST", route="/v1/boards/{board}/scores", le="0.25"}', values: 0+100x20 2090+90x19}
      - {series: 'rankcast_request_duration_seconds_bucket{job="rankcast", instance="a", method="POST", route="/v1/boards/{board}/scores", le="1"}', values: 0+100x40}
      - {series: 'rankcast_request_duration_seconds_bucket{job="rankcast", instance="a", method="POST", route="/v1/boards/{board}/scores", le="+Inf"}', values: 0+100x40}
      - {series: 'rankcast_request_duration_seconds_bucket{job="rankcast", instance="a", method="POST", route="/v1/boards/{board}/import", le="0.25"}', values: 0x40}
      - {series: 'rankcast_request_duration_seconds_bucket{job="rankcast", instance="a", method="POST", route="/v1/boards/{board}/import", le="1"}', values: 0x40}
      - {series: 'rankcast_request_duration_seconds_bucket{job="rankcast", instance="a", method="POST", route="/v1/boards/{board}/import", le="+Inf"}', values: 0+50x40}
    alert_rule_test:
      - {eval_time: 20m, alertname: RankcastScoresSlow}
      - eval_time: 35m
        alertname: RankcastScoresSlow
        exp_alerts:
          - exp_labels: {severity: warning, job: rankcast}
            exp_annotations: {summary: "Over 1% of scores take more than 250 ms."}

  - name: a node that refuses viewers
    interval: 1m
    input_series:
      - {series: 'rankcast_refusals_total{job="rankcast", instance="a", code="too_many_viewers"}', values: 0+3x20}
      - {series: 'rankcast_viewers_shed_total{job="rankcast", instance="a"}', values: 0x20}
      - {series: 'rankcast_refusals_total{job="rankcast", instance="b", code="too_many_viewers"}', values: 0 9x20}
      - {series: 'rankcast_viewers_shed_total{job="rankcast", instance="b"}', values: 0x20}
    alert_rule_test:
      - {eval_time: 5m, alertname: RankcastViewersRefused}
      - eval_time: 12m
        alertname: RankcastViewersRefused
        exp_alerts:
          - exp_labels: {severity: warning, job: rankcast, instance: a}
            exp_annotations: {summary: "a is full. Add a node, or raise --max-viewers and --max-views."}

  - name: late tasks, once for all nodes, and not the rush at midnight
    interval: 1m
    input_series:
      - {series: 'rankcast_tasks_overdue{job="rankcast", instance="a"}', values: 900x3 0x10 4x20}
      - {series: 'rankcast_tasks_overdue{job="rankcast", instance="b"}', values: 900x3 0x10 4x20}
    alert_rule_test:
      - {eval_time: 12m, alertname: RankcastTasksLate}
      - eval_time: 26m
        alertname: RankcastTasksLate
        exp_alerts:
          - exp_labels: {severity: warning, job: rankcast}
            exp_annotations: {summary: "Background tasks are waiting, so periods, results and webhooks are late."}

  - name: a task that keeps failing, and not one failure
    interval: 1m
    input_series:
      - {series: 'rankcast_task_failures_total{job="rankcast", instance="a"}', values: 0 1x20 2+12x20}
    alert_rule_test:
      - {eval_time: 20m, alertname: RankcastTasksFailing}
      - eval_time: 40m
        alertname: RankcastTasksFailing
        exp_alerts:
          - exp_labels: {severity: warning, job: rankcast}
            exp_annotations: {summary: "A background task keeps failing. The log names it."}

  - name: a receiver that stays down
    interval: 1m
    input_series:
      - {series: 'rankcast_webhooks_failing{job="rankcast", instance="a"}', values: 1x40}
      - {series: 'rankcast_webhooks_failing{job="rankcast", instance="b"}', values: 1x40}
    alert_rule_test:
      - {eval_time: 29m, alertname: RankcastWebhookFailing}
      - eval_time: 31m
        alertname: RankcastWebhookFailing
        exp_alerts:
          - exp_labels: {severity: warning, job: rankcast}
            exp_annotations: {summary: "A webhook's receiver keeps failing. Each event is given up after three days."}

  - name: a large backlog of webhooks, which the nodes do not add up
    interval: 1m
    input_series:
      - {series: 'rankcast_webhook_backlog{job="rankcast", instance="a"}', values: 6000x20 20000x20}
      - {series: 'rankcast_webhook_backlog{job="rankcast", instance="b"}', values: 6000x20 20000x20}
    alert_rule_test:
      - {eval_time: 20m, alertname: RankcastWebhooksBehind}
      - eval_time: 37m
        alertname: RankcastWebhooksBehind
        exp_alerts:
          - exp_labels: {severity: warning, job: rankcast}
            exp_annotations: {summary: "Over 10,000 events are waiting for webhooks."}

  - name: a queue that no node can read
    interval: 1m
    input_series:
      - {series: 'rankcast_queue_up{job="rankcast", instance="a", queue="scores"}', values: 0x20}
      - {series: 'rankcast_queue_up{job="rankcast", instance="b", queue="scores"}', values: 1x10 0x10}
    alert_rule_test:
      - {eval_time: 10m, alertname: RankcastQueueDown}
      - eval_time: 17m
        alertname: RankcastQueueDown
        exp_alerts:
          - exp_labels: {severity: critical, job: rankcast, queue: scores}
            exp_annotations: {summary: "No node can read the queue scores. The log says why."}

  - name: a queue that grows, and not one that drains
    interval: 1m
    input_series:
      - {series: 'rankcast_queue_backlog{job="rankcast", instance="a", queue="scores"}', values: 20000+1000x20}
      - {series: 'rankcast_queue_backlog{job="rankcast", instance="a", queue="replay"}', values: 900000-1000x20}
    alert_rule_test:
      - {eval_time: 9m, alertname: RankcastQueueBehind}
      - eval_time: 15m
        alertname: RankcastQueueBehind
        exp_alerts:
          - exp_labels: {severity: warning, job: rankcast, queue: scores}
            exp_annotations: {summary: "The queue scores has over 10,000 messages waiting, and is not shrinking."}
