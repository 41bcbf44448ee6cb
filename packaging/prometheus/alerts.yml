groups:
  - name: adit
    rules:
      - alert: AditDown
        expr: up{job="adit"} == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer"

      - alert: AditNotMining
        expr: adit_healthy == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} runs but does not mine; its /healthz says why"

      # Half an hour outlasts a dataset build, tuning and a pause for heat.
      - alert: AditDeviceStopped
        expr: rate(adit_device_hashes_total[5m]) == 0 and on (job, instance) adit_healthy == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Device {{ $labels.device }} of {{ $labels.instance }} finishes no hashes"

      # The series has the algorithm as a label, so a change of algorithm is no drop.
      - alert: AditDeviceSlow
        expr: >
          (avg_over_time(adit_device_hashes_per_second[10m]) > 0)
          < 0.8 * quantile_over_time(0.5, adit_device_hashes_per_second[6h])
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Device {{ $labels.device }} of {{ $labels.instance }} is over 20% slower than usual"

      - alert: AditDeviceHot
        expr: adit_device_temperature_celsius >= 83
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Device {{ $labels.device }} of {{ $labels.instance }} is at {{ $value }} °C"

      - alert: AditDeviceRestarting
        expr: increase(adit_device_restarts_total[30m]) >= 3
        labels: {severity: warning}
        annotations:
          summary: "The plugin of device {{ $labels.device }} of {{ $labels.instance }} keeps failing"

      - alert: AditInvalidShares
        expr: increase(adit_device_shares_total{result="invalid"}[1h]) >= 3
        labels: {severity: warning}
        annotations:
          summary: "Device {{ $labels.device }} of {{ $labels.instance }} computes wrong hashes; check its clocks"

      # A few lost shares are chance, whatever part of the total they are.
      - alert: AditSharesLost
        expr: >
          (sum without (result) (increase(adit_pool_shares_total{result=~"rejected|stale"}[1h])) >= 5)
          / sum without (result) (increase(adit_pool_shares_total[1h])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the shares of {{ $labels.instance }} at {{ $labels.url }} are rejected or stale"

      - alert: AditOnFallbackPool
        expr: adit_pool_down{pool="0"} == 1 and on (job, instance) adit_healthy == 1
        for: 30m
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.instance }} cannot use its first pool, {{ $labels.url }}"
