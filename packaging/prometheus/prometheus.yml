# A Prometheus that watches adit. The rules expect the job to be named adit.
global:
  scrape_interval: 15s
  evaluation_interval: 1m

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: adit
    static_configs:
      - targets: ["127.0.0.1:4067"] # the --api-bind of each rig
