//go:build linux

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/host/internal/api"
	"github.com/adit-miner/adit/host/internal/catalog"
	"github.com/adit-miner/adit/host/internal/source/sourcetest"
	"github.com/adit-miner/adit/host/internal/state/statetest"
)

const packaging = "../../../packaging/"

func needPrometheus(t *testing.T) {
	for _, program := range []string{"prometheus", "promtool"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip("install prometheus, with promtool, to test the metrics")
		}
	}
}

func promtool(t *testing.T, input []byte, args ...string) {
	t.Helper()
	cmd := exec.Command("promtool", args...)
	cmd.Stdin = bytes.NewReader(input)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("promtool %s: %v\n%s", args, err, output)
	}
}

func TestAlertRules(t *testing.T) {
	needPrometheus(t)
	promtool(t, nil, "check", "config", packaging+"prometheus/prometheus.yml")
	promtool(t, nil, "test", "rules", packaging+"prometheus/alerts_test.yml")
}

// serveMadeUpRig gives Prometheus the sensors that a machine without a GPU lacks.
func (m *machine) serveMadeUpRig() (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	m.must(err)
	go func() {
		_ = api.Serve(m.Context(), listener, api.Config{Snapshot: statetest.Rig, Plugins: func() []*catalog.Plugin { return nil }, Log: hclog.NewNullLogger()})
	}()
	return listener.Addr().String()
}

// startPrometheus scrapes the targets, and returns how to wait for a query to have a result.
func (m *machine) startPrometheus(targets ...string) (await func(query string)) {
	// Prometheus does not say which port it has taken, if it is left to choose.
	address := "127.0.0.1:" + sourcetest.FreePorts(m, 1)[0]
	list, _ := json.Marshal(targets)
	config := m.write("prometheus.yml", fmt.Sprintf(`scrape_configs: [{job_name: adit, scrape_interval: 1s, static_configs: [{targets: %s}]}]`, list))
	p := &process{machine: m, exited: make(chan struct{})}
	p.cmd = exec.Command("prometheus", "--config.file", config, "--storage.tsdb.path", filepath.Join(m.home, "data"), "--web.listen-address", address)
	p.cmd.Stderr = &p.log
	p.launch()
	p.await("ready to receive web requests")
	return func(query string) {
		m.Helper()
		sourcetest.Eventually(m, "a result of "+query, func() bool {
			status, body := m.fetch(http.MethodGet, "http://"+address+"/api/v1/query?query="+url.QueryEscape(query), "")
			var answer struct{ Data struct{ Result []any } }
			if m.must(json.Unmarshal(body, &answer)); status != http.StatusOK {
				m.Fatalf("%s: %s", query, body)
			}
			return len(answer.Data.Result) > 0
		})
	}
}

func TestPrometheusScrapesAMiningRig(t *testing.T) {
	needPrometheus(t)
	t.Parallel() // It mostly waits for scrapes.
	m := newMachine(t, "scrypt")
	miner := m.start("demo -d cpu -t 1 --difficulty 0.05 --time-limit 0 --json -b 127.0.0.1:0")
	mining, madeUp := miner.listener("api-bind"), m.serveMadeUpRig()
	await := m.startPrometheus(mining, madeUp)
	for _, address := range []string{mining, madeUp} {
		_, metrics := m.fetch(http.MethodGet, "http://"+address+"/metrics", "")
		promtool(t, metrics, "check", "metrics")
	}
	await(`adit_device_hashes_per_second{device="cpu",algorithm="scrypt"} > 0`)
	await(`increase(adit_pool_shares_total{result="accepted"}[1m]) > 0`)

	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	text, err := os.ReadFile(packaging + "grafana/adit.json")
	m.must(err)
	if m.must(json.Unmarshal(text, &dashboard)); len(dashboard.Panels) == 0 {
		t.Fatal("the dashboard has no panels")
	}
	variables := strings.NewReplacer("$instance", ".*", "$__rate_interval", "1m", "$__range", "1h")
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			await(variables.Replace(target.Expr))
		}
	}

	// The rules' own tests feed them made-up series, whose names must be real ones.
	rules, err := os.ReadFile(packaging + "prometheus/alerts.yml")
	m.must(err)
	for _, metric := range regexp.MustCompile(`adit_\w+`).FindAllString(string(rules), -1) {
		await(metric)
	}
	miner.stop()
}
