package api

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/adit-miner/adit/host/internal/device"
	"github.com/adit-miner/adit/host/internal/state"
)

const (
	sampleInterval = 2 * time.Second
	maxSamples     = int(time.Hour / sampleInterval)
)

// sample is each device's rate, by its key. Uptime orders samples even if the clock is set back.
type sample struct {
	Uptime float64            `json:"uptime_seconds"`
	Rates  map[string]float32 `json:"hashes_per_second"`
}

// history is the last hour's rates, so that a page has a graph as soon as it opens.
type history struct {
	mu sync.Mutex
	// samples is only appended to and cut at the front, so a reader may keep a part of it.
	samples []sample
}

func (h *history) record(ctx context.Context, snapshot func() state.Snapshot) {
	ticks := time.Tick(sampleInterval)
	for {
		h.add(snapshot())
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}

func (h *history) add(snapshot state.Snapshot) {
	latest := sample{snapshot.Uptime.Seconds(), map[string]float32{}}
	for _, d := range snapshot.Devices {
		latest.Rates[device.Key(d.Index, d.Device)] = float32(d.Rate)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.samples = append(h.samples[max(len(h.samples)+1-maxSamples, 0):], latest)
}

func (h *history) after(uptime float64) []sample {
	h.mu.Lock()
	defer h.mu.Unlock()
	if first := slices.IndexFunc(h.samples, func(s sample) bool { return s.Uptime > uptime }); first >= 0 {
		return h.samples[first:]
	}
	return []sample{}
}

func (h *history) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	uptime, err := strconv.ParseFloat(cmp.Or(r.URL.Query().Get("after"), "-1"), 64)
	if err != nil {
		refuse(w, http.StatusBadRequest, "after must be a number: the uptime_seconds of the last sample that you have")
		return
	}
	reply(w, http.StatusOK, h.after(uptime))
}
