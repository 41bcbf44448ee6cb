package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/host/internal/catalog"
	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/host/internal/state/statetest"
	"github.com/adit-miner/adit/sdk"
)

const token = "a-token-for-tests"

// served is a made-up rig behind a server on loopback.
type served struct {
	*testing.T
	url  string
	stop func()

	mu       sync.Mutex
	snapshot state.Snapshot
	orders   []string
}

func serve(t *testing.T, token string) *served {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := &served{T: t, url: "http://" + listener.Addr().String(), snapshot: statetest.Rig()}
	plugins := []*catalog.Plugin{
		{Path: "/private/adit-plugin-ethash", Name: "ethash", Version: statetest.Awkward, Algorithms: []sdk.Info{{Names: []string{"etchash"}}}},
		{Path: "/private/adit-plugin-junk", Err: errors.New("/private/adit-plugin-junk is no program")},
	}
	config := Config{
		Version: "1.2", Host: "rig7", Token: token, Rig: s, Log: hclog.NewNullLogger(),
		Plugins: func() []*catalog.Plugin { return plugins },
		Snapshot: func() state.Snapshot {
			s.mu.Lock()
			defer s.mu.Unlock()
			return s.snapshot
		},
	}
	ctx, cancel := context.WithCancel(t.Context())
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := Serve(ctx, listener, config); err != nil {
			t.Error(err)
		}
	})
	s.stop = cancel
	t.Cleanup(serving.Wait)
	return s
}

func (s *served) set(snapshot state.Snapshot) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.snapshot = snapshot
}

func (s *served) note(order ...any) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.orders = append(s.orders, fmt.Sprint(order...))
	return nil
}

func (s *served) Pause(id, _ string) error   { return s.note("pause ", id) }
func (s *served) Resume(id, _ string) error  { return s.note("resume ", id) }
func (s *served) SwitchPool(index int) error { return s.note("switch ", index) }

func (s *served) obeyed() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.orders, ", ")
}

// ask sends a request such as "GET /healthz", and returns the body if the status is as wanted.
func (s *served) ask(want int, line string, headers ...string) string {
	s.Helper()
	method, path, _ := strings.Cut(line, " ")
	request, _ := http.NewRequestWithContext(s.Context(), method, s.url+path, nil)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		if request.Header.Set(name, value); name == "Host" {
			request.Host = value
		}
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	if response.StatusCode != want {
		s.Errorf("%s %q: status %d, want %d: %.200s", line, headers, response.StatusCode, want, body)
	}
	return string(body)
}

func (s *served) wantAll(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.Errorf("no %s in\n%s", part, text)
		}
	}
}

func TestStatus(t *testing.T) {
	s := serve(t, token)
	body := s.ask(http.StatusOK, "GET /api/v1/status")
	s.wantAll(body,
		`"uptime_seconds":2910,"healthy":true,"health":"mining","control":true,"hashes_per_second":30500000,`,
		`"watts":122,"hashes_per_joule":250000,"accepted":54,"rejected":2,"stale":1,"invalid":1,`,
		`"key":"0","id":"0000:0a:00.0","name":"First Card","kind":"discrete","backend":"cuda","pci_bus":10,`,
		`"progress":{"step":"tuning","fraction":0.4}`, `"key":"cpu"`, `"pci_bus":null`, `"pool":null`, `"celsius":null`, `"last_accepted":null`,
		`"state":"down"`, `"last_failure":"*** is wrong`, `"reasons":{}`, `"file":"adit-plugin-junk","name":"","version":"","algorithms":[],"broken":true`,
	)
	var status Status
	if err := json.Unmarshal([]byte(body), &status); err != nil || status.Pools[1].Reasons[statetest.Awkward] != 2 {
		t.Errorf("%v: the reasons are %v", err, status.Pools[1].Reasons)
	}
	all := body + s.ask(http.StatusOK, "GET /metrics")
	for _, secret := range []string{statetest.Password, token, "/private", `\u001b`, "\x1b"} {
		if strings.Contains(all, secret) {
			t.Errorf("%q was served", secret)
		}
	}
}

func TestARigWithoutWork(t *testing.T) {
	s := serve(t, "")
	s.wantAll(s.ask(http.StatusOK, "GET /healthz"), "mining\n")
	s.set(state.Snapshot{Devices: []state.Device{{Status: state.Idle, Pool: -1}}, Pools: []state.Pool{{}}}.Presentable(strings.Clone))
	s.wantAll(s.ask(http.StatusServiceUnavailable, "GET /healthz"), "no pool is alive\n")
	s.wantAll(s.ask(http.StatusOK, "GET /api/v1/status"), `"healthy":false`, `"control":false`, `"watts":null`, `"reasons":{}`)
	s.wantAll(s.ask(http.StatusOK, "GET /metrics"), "adit_healthy 0")
}

func TestMetrics(t *testing.T) {
	s := serve(t, "")
	metrics := s.ask(http.StatusOK, "GET /metrics")
	s.wantAll(metrics,
		`adit_device_hashes_per_second{algorithm="etchash",device="0"} 3.05e+07`, `adit_device_shares_total{device="0",result="rejected"} 2`,
		`adit_device_temperature_celsius{device="0"} 60`, `adit_device_core_clock_hertz{device="0"} 1.5e+09`, `adit_device_fan_ratio{device="0"} 0.7`,
		`adit_device_status{device="1",status="preparing"} 1`, `adit_pool_down{pool="0",url="stratum+tcp://one.example:3333"} 1`,
	)
	if strings.Contains(metrics, `adit_device_temperature_celsius{device="1"}`) {
		t.Error("a card without a sensor has a temperature")
	}
}

func TestOtherSitesAreRefused(t *testing.T) {
	s := serve(t, token)
	for _, header := range []string{"Host: localhost:8000", "Host: [::1]:1", "Host: RIG7", "Host: 127.0.1.1", "Origin: " + s.url} {
		s.ask(http.StatusOK, "GET /api/v1/status", header)
	}
	for _, header := range []string{
		"Host: site.example", "Host: localhost.site.example", "Host: 127.0.0.1.site.example", "Host: 192.0.2.1",
		"Origin: http://site.example", "Origin: null", "Origin: http://127.0.0.1:1",
	} {
		for _, line := range []string{"GET /", "GET /api/v1/status", "GET /metrics", "POST /api/v1/pause"} {
			s.ask(http.StatusForbidden, line, header, "Authorization: Bearer "+token)
		}
	}
	if orders := s.obeyed(); orders != "" {
		t.Errorf("obeyed %s", orders)
	}
}

func TestControlNeedsTheToken(t *testing.T) {
	const bearer = "Authorization: Bearer " + token
	readOnly, s := serve(t, ""), serve(t, token)
	for _, path := range []string{"/api/v1/pause", "/api/v1/devices/0/resume", "/api/v1/pools/0/switch"} {
		readOnly.ask(http.StatusNotFound, "POST "+path, "Authorization: Bearer ")
		s.ask(http.StatusUnauthorized, "POST "+path)
		s.ask(http.StatusUnauthorized, "POST "+path, bearer+"x")
		s.ask(http.StatusUnauthorized, "POST "+path+"?token="+token)
		s.ask(http.StatusMethodNotAllowed, "GET "+path, bearer)
	}
	s.ask(http.StatusNotFound, "POST /api/v1/devices/9/pause", bearer)
	s.ask(http.StatusNotFound, "POST /api/v1/pools/site.example/switch", bearer)
	for _, path := range []string{"devices/cpu/pause", "devices/1/pause", "pools/1/switch", "resume"} {
		s.ask(http.StatusOK, "POST /api/v1/"+path, bearer)
	}
	const want = "pause cpu, pause 0000:41:00.0, switch 1, resume 0000:0a:00.0, resume 0000:41:00.0, resume cpu"
	if got := readOnly.obeyed() + s.obeyed(); got != want {
		t.Errorf("obeyed %s", got)
	}
}

func TestHistoryKeepsAnHour(t *testing.T) {
	var h history
	snapshot := statetest.Rig()
	for snapshot.Uptime = 0; snapshot.Uptime <= 2*time.Hour; snapshot.Uptime += sampleInterval {
		h.add(snapshot)
	}
	if all := h.after(-1); len(all) != maxSamples || all[0].Uptime != 3602 || len(h.after(7196)) != 2 {
		t.Errorf("%d samples, from %v", len(all), all[0])
	}
	s := serve(t, "")
	s.wantAll(s.ask(http.StatusOK, "GET /api/v1/history?after=1e9"), "[]")
	s.ask(http.StatusBadRequest, "GET /api/v1/history?after=noon")
}
