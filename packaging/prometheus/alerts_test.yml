# promtool test rules alerts_test.yml
# In each case rig a has the fault and rig b comes close. A check without exp_alerts expects none.
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - name: a rig that is gone
    interval: 1m
    input_series:
      - {series: 'up{job="adit", instance="a"}', values: 1 0x10}
      - {series: 'up{job="adit", instance="b"}', values: 1 0 0 1x8}
    alert_rule_test:
      - {eval_time: 4m, alertname: AditDown}
      - eval_time: 7m
        alertname: AditDown
        exp_alerts:
          - exp_labels: {job: adit, instance: a, severity: critical}
            exp_annotations: {summary: "a does not answer"}

  - name: a rig without work raises one alert
    interval: 1m
    input_series:
      - {series: 'adit_healthy{instance="a"}', values: 0x60}
      - {series: 'adit_device_hashes_total{instance="a", device="0"}', values: 0x60}
      - {series: 'adit_pool_down{instance="a", pool="0", url="p"}', values: 1x60}
      - {series: 'adit_healthy{instance="b"}', values: 1x57 0 0 0}
    alert_rule_test:
      - eval_time: 60m
        alertname: AditNotMining
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations: {summary: "a runs but does not mine; its /healthz says why"}
      - {eval_time: 60m, alertname: AditDeviceStopped}
      - {eval_time: 60m, alertname: AditOnFallbackPool}

  - name: one device stops
    interval: 1m
    input_series:
      - {series: 'adit_healthy{instance="a"}', values: 1x60}
      - {series: 'adit_device_hashes_total{instance="a", device="0"}', values: 0+100x10 1000x50}
      - {series: 'adit_device_hashes_total{instance="a", device="1"}', values: 0+100x60}
    alert_rule_test:
      - {eval_time: 30m, alertname: AditDeviceStopped}
      - eval_time: 50m
        alertname: AditDeviceStopped
        exp_alerts:
          - exp_labels: {instance: a, device: "0", severity: warning}
            exp_annotations: {summary: "Device 0 of a finishes no hashes"}

  - name: a device slows, and another changes algorithm
    interval: 1m
    input_series:
      - {series: 'adit_device_hashes_per_second{instance="a", device="0", algorithm="x"}', values: 100x120 70x40}
      - {series: 'adit_device_hashes_per_second{instance="b", device="0", algorithm="x"}', values: 100x120 stale}
      - {series: 'adit_device_hashes_per_second{instance="b", device="0", algorithm="y"}', values: _x121 1x40}
    alert_rule_test:
      - {eval_time: 130m, alertname: AditDeviceSlow}
      - eval_time: 155m
        alertname: AditDeviceSlow
        exp_alerts:
          - exp_labels: {instance: a, device: "0", severity: warning, algorithm: x}
            exp_annotations: {summary: "Device 0 of a is over 20% slower than usual"}

  - name: heat
    interval: 1m
    input_series:
      - {series: 'adit_device_temperature_celsius{instance="a", device="0"}', values: 85x15}
      - {series: 'adit_device_temperature_celsius{instance="b", device="0"}', values: 82x15}
    alert_rule_test:
      - eval_time: 15m
        alertname: AditDeviceHot
        exp_alerts:
          - exp_labels: {instance: a, device: "0", severity: warning}
            exp_annotations: {summary: "Device 0 of a is at 85 °C"}

  - name: restarts
    interval: 1m
    input_series:
      - {series: 'adit_device_restarts_total{instance="a", device="0"}', values: 0x30 1 2 3 4}
      - {series: 'adit_device_restarts_total{instance="b", device="0"}', values: 9x30 10x3}
    alert_rule_test:
      - eval_time: 34m
        alertname: AditDeviceRestarting
        exp_alerts:
          - exp_labels: {instance: a, device: "0", severity: warning}
            exp_annotations: {summary: "The plugin of device 0 of a keeps failing"}

  - name: wrong hashes
    interval: 1m
    input_series:
      - {series: 'adit_device_shares_total{instance="a", device="0", result="invalid"}', values: 0x30 4x30}
      - {series: 'adit_device_shares_total{instance="b", device="0", result="invalid"}', values: 0x30 1x30}
    alert_rule_test:
      - eval_time: 60m
        alertname: AditInvalidShares
        exp_alerts:
          - exp_labels: {instance: a, device: "0", severity: warning, result: invalid}
            exp_annotations: {summary: "Device 0 of a computes wrong hashes; check its clocks"}

  - name: lost shares
    interval: 1m
    input_series:
      - {series: 'adit_pool_shares_total{instance="a", url="p", result="accepted"}', values: 0+9x60}
      - {series: 'adit_pool_shares_total{instance="a", url="p", result="rejected"}', values: 0+1x60}
      - {series: 'adit_pool_shares_total{instance="b", url="p", result="accepted"}', values: 0x30 2x30}
      - {series: 'adit_pool_shares_total{instance="b", url="p", result="stale"}', values: 0x30 2x30}
    alert_rule_test:
      - eval_time: 60m
        alertname: AditSharesLost
        exp_alerts:
          - exp_labels: {instance: a, url: p, severity: warning}
            exp_annotations: {summary: "10% of the shares of a at p are rejected or stale"}

  - name: on a fallback
    interval: 1m
    input_series:
      - {series: 'adit_healthy{instance="a"}', values: 1x40}
      - {series: 'adit_pool_down{instance="a", pool="0", url="p"}', values: 1x40}
      - {series: 'adit_healthy{instance="b"}', values: 1x40}
      - {series: 'adit_pool_down{instance="b", pool="1", url="q"}', values: 1x40}
    alert_rule_test:
      - eval_time: 35m
        alertname: AditOnFallbackPool
        exp_alerts:
          - exp_labels: {instance: a, pool: "0", url: p, severity: info}
            exp_annotations: {summary: "a cannot use its first pool, p"}
