package api

import (
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/adit-miner/adit/host/internal/state"
)

func metricsHandler(status func() Status) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector(status), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	// Compressing a few kilobytes would cost more than making them.
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true})
}

// collector makes all the metrics of a scrape from one status.
type collector func() Status

// Describe describes nothing, since the metrics vary with the devices' sensors.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(metrics chan<- prometheus.Metric) {
	status, out := c(), emitter{metrics: metrics}
	out.with("version", status.Version).with("host", status.Host).gauge("info", "The version of adit and the name of its machine.", 1)
	out.gauge("uptime_seconds", "Time since mining began.", status.Uptime)
	out.gauge("healthy", "Whether /healthz answers 200.", truth(status.Healthy))
	for _, d := range status.Devices {
		out.with("device", d.Key).device(d)
	}
	for i, p := range status.Pools {
		out.with("pool", strconv.Itoa(i)).with("url", p.URL).pool(p)
	}
}

func (e emitter) device(d Device) {
	e.with("id", d.ID).with("name", d.Name).with("backend", d.Backend).with("plugin", d.Plugin).with("plugin_version", d.PluginVersion).
		gauge("device_info", "What a device is, and the plugin that runs it.", 1)
	e.with("status", string(d.Status)).gauge("device_status", "What a device is doing. Only its present status has a series.", 1)
	e.with("algorithm", d.Algorithm).gauge("device_hashes_per_second", "Rate over the last ten seconds.", d.Rate)
	e.counter("device_hashes_total", "Hashes finished.", float64(d.Hashes))
	e.counter("device_restarts_total", "Failures of the device's plugin process.", float64(d.Restarts))
	e.shares("device", d.Shares)
	e.reading("device_temperature_celsius", "Core temperature.", d.Celsius, 1)
	e.reading("device_hot_spot_temperature_celsius", "Temperature of the hottest place on the chip.", d.HotSpotCelsius, 1)
	e.reading("device_memory_temperature_celsius", "Memory temperature.", d.MemoryCelsius, 1)
	e.reading("device_power_watts", "Power drawn.", d.Watts, 1)
	e.reading("device_fan_ratio", "Fan speed, where 1 is full.", d.FanPercent, 0.01)
	e.reading("device_core_clock_hertz", "Core clock.", d.CoreMHz, 1e6)
	e.reading("device_memory_clock_hertz", "Memory clock.", d.MemoryMHz, 1e6)
	e.reading("device_memory_used_bytes", "Device memory in use.", d.MemoryUsed, 1)
	e.reading("device_memory_size_bytes", "Device memory in all.", d.MemoryTotal, 1)
}

func (e emitter) pool(p Pool) {
	e.gauge("pool_active", "Whether devices mine the pool's job.", truth(p.State == state.PoolActive))
	e.gauge("pool_down", "Whether the pool has failed and sent no job since.", truth(p.State == state.PoolDown))
	e.gauge("pool_difficulty", "Share difficulty of the latest job.", p.Difficulty)
	e.counter("pool_jobs_total", "Jobs that were mined.", float64(p.Jobs))
	e.counter("pool_disconnects_total", "Times that the pool was alive and failed.", float64(p.Disconnects))
	e.counter("pool_accepted_difficulty_total", "Sum of the difficulty of the accepted shares.", p.AcceptedDifficulty)
	e.shares("pool", p.Shares)
	e.reading("pool_latency_seconds", "Time that the latest answer to a share took.", p.Latency, 1)
}

func (e emitter) shares(owner string, s Shares) {
	for result, count := range map[string]uint64{"accepted": s.Accepted, "rejected": s.Rejected, "stale": s.Stale, "invalid": s.Invalid} {
		e.with("result", result).counter(owner+"_shares_total", "Solutions by what became of them.", float64(count))
	}
	if s.LastAccepted != nil {
		e.gauge(owner+"_last_accepted_timestamp_seconds", "When a share was last accepted.", s.LastAccepted.Sub(time.Unix(0, 0)).Seconds())
	}
}

// emitter sends metrics that share some labels.
type emitter struct {
	metrics        chan<- prometheus.Metric
	labels, values []string
}

func (e emitter) with(label, value string) emitter {
	return emitter{e.metrics, append(slices.Clip(e.labels), label), append(slices.Clip(e.values), value)}
}

func (e emitter) gauge(name, help string, value float64) {
	e.emit(prometheus.GaugeValue, name, help, value)
}

func (e emitter) counter(name, help string, value float64) {
	e.emit(prometheus.CounterValue, name, help, value)
}

// reading leaves out an unknown value, which must never look like 0.
func (e emitter) reading(name, help string, value *float64, scale float64) {
	if value != nil {
		e.gauge(name, help, *value*scale)
	}
}

func (e emitter) emit(kind prometheus.ValueType, name, help string, value float64) {
	description := prometheus.NewDesc("adit_"+name, help, e.labels, nil)
	metric, err := prometheus.NewConstMetric(description, kind, value, e.values...)
	if err != nil {
		metric = prometheus.NewInvalidMetric(description, err)
	}
	e.metrics <- metric
}

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
