//go:build bench && linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// usage is one process's at one moment.
type usage struct {
	cpu time.Duration
	// memory is anonymous memory, which leaves out the programs and the drivers' libraries.
	memory megabytes
}

// sample is the usage of adit and its plugins, which are by process id.
type sample struct {
	at      time.Time
	host    usage
	plugins map[int]usage
}

// watch samples a process until stop is called: often at first, to see into a short command, and
// then seldom enough to take nothing from it.
func watch(pid int) (stop func() []sample) {
	const shortestPause, longestPause = 2 * time.Millisecond, 50 * time.Millisecond
	stopped, result := make(chan struct{}), make(chan []sample)
	go func() {
		var samples []sample
		for began := time.Now(); ; {
			select {
			case <-stopped:
				result <- samples
				return
			case <-time.After(min(shortestPause+time.Since(began)/10, longestPause)):
				samples = append(samples, takeSample(pid))
			}
		}
	}()
	return func() []sample {
		close(stopped)
		return <-result
	}
}

func takeSample(pid int) sample {
	s := sample{at: time.Now(), host: usageOf(pid), plugins: map[int]usage{}}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for field := range strings.FieldsSeq(string(children)) {
			child, _ := strconv.Atoi(field)
			s.plugins[child] = usageOf(child)
		}
	}
	return s
}

// usageOf returns zeros for a process that has ended.
func usageOf(pid int) (u usage) {
	// This is clock_getcpuclockid(3). The times in /proc come in steps of 10 ms.
	var cpu unix.Timespec
	if unix.ClockGettime(int32(^pid<<3|2), &cpu) == nil {
		u.cpu = time.Duration(cpu.Nano())
	}
	if process, err := procfs.NewProc(pid); err == nil {
		status, _ := process.NewStatus()
		u.memory = megabytes(status.RssAnon)
	}
	return u
}

// peakMemory returns the most that the host held, and the most that the plugins held together.
func peakMemory(samples []sample) (host, plugins megabytes) {
	for _, s := range samples {
		var sum megabytes
		for _, plugin := range s.plugins {
			sum += plugin.memory
		}
		host, plugins = max(host, s.host.memory), max(plugins, sum)
	}
	return host, plugins
}

// load is the share of one core that each kind of process takes.
type load struct{ host, devices, checker ratio }

// loadBetween returns the load between the first and the last sample of a time, if it has two.
func loadBetween(samples []sample, from, until time.Time, checkerPid int) (l load, known bool) {
	var within []sample
	for _, s := range samples {
		if !s.at.Before(from) && !s.at.After(until) {
			within = append(within, s)
		}
	}
	if len(within) < 2 {
		return l, false
	}
	first, last := within[0], within[len(within)-1]
	share := func(before, after usage) ratio { return ratio(after.cpu-before.cpu) / ratio(last.at.Sub(first.at)) }
	l.host = share(first.host, last.host)
	for pid, after := range last.plugins {
		if pid == checkerPid {
			l.checker = share(first.plugins[pid], after)
		} else {
			l.devices += share(first.plugins[pid], after)
		}
	}
	return l, true
}
