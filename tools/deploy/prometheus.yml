# Add to rule_files. The metrics come from `redial stats --prometheus`, by way of node_exporter's
# textfile collector.
groups:
  - name: redial
    rules:
      # A persistent failure, such as a 404, is an answer and not an outage.
      - alert: RedialAborts
        expr: >
          sum by (instance, origin, reason)
          (increase(redial_aborts_total{mode="enforce", reason!~"persistent|cancelled"}[10m])) > 0
        labels:
          severity: warning
        annotations:
          summary: "Calls to {{ $labels.origin }} fail and redial gave up: {{ $labels.reason }}"
