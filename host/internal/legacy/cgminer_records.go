package legacy

import (
	"slices"

	"github.com/adit-miner/adit/host/internal/state"
)

// rates has every key that a client looks for. All the recent ones are the rig's one recent rate.
func rates(t state.Totals) record {
	fields := record{{"MHS av", decimal(t.AverageRate/1e6, 6)}}
	for _, window := range []string{"5s", "1m", "5m", "15m"} {
		fields = append(fields, field{"MHS " + window, decimal(t.Rate/1e6, 6)})
	}
	recent := decimal(t.Rate/1e3, 3)
	return append(fields, record{{"KHS av", decimal(t.AverageRate/1e3, 3)}, {"KHS 5s", recent}, {"KHS 15s", recent}}...)
}

func (r rig) work(t state.Totals) record {
	return append(rates(t), record{
		{"Accepted", t.Accepted}, {"Rejected", t.Rejected}, {"Hardware Errors", t.Invalid}, {"Utility", decimal(r.perMinute(t.Accepted), 2)},
		{"Stale", t.Stale}, {"Total MH", decimal(float64(t.Hashes)/1e6, 4)}, {"Difficulty Accepted", decimal(t.AcceptedDifficulty, 8)},
		{"Device Hardware%", percent(t.Invalid, t.Shares)}, {"Device Rejected%", percent(t.Rejected, t.Shares)},
	}...)
}

func percent(count uint64, of state.Shares) any {
	return decimal(100*float64(count)/float64(max(of.Found, 1)), 4)
}

func lastShare(s state.Shares) field { return field{"Last Share Time", max(s.LastAccepted.Unix(), 0)} }

func (r rig) cgminerSummary() []record {
	var jobs uint64
	var failures int
	for _, p := range r.Pools {
		jobs, failures = jobs+p.Jobs, failures+p.Disconnects
	}
	return []record{slices.Concat(record{{"Elapsed", int(r.Uptime.Seconds())}}, r.work(r.Totals), record{
		{"Getworks", jobs}, {"Get Failures", failures},
		{"Pool Rejected%", percent(r.Rejected, r.Shares)}, {"Pool Stale%", percent(r.Stale, r.Shares)},
	})}
}

func (r rig) cgminerDevices() []record {
	var records []record
	for _, d := range r.Devices {
		enabled, status := "Y", "Alive"
		switch d.Status {
		case state.Paused:
			enabled = "N"
		case state.Starting, state.Preparing:
			status = "Initialising"
		case state.Restarting, state.Refused:
			status = "Sick"
		case state.SetAside:
			status = "Dead"
		}
		sensors := d.Readings
		records = append(records, slices.Concat(record{
			{"GPU", d.Index}, {"Enabled", enabled}, {"Status", status},
			{"Temperature", decimal(orZero(sensors.Celsius), 2)}, {"Fan Percent", decimal(orZero(sensors.FanPercent), 0)},
			{"GPU Clock", decimal(orZero(sensors.CoreMHz), 0)}, {"Memory Clock", decimal(orZero(sensors.MemoryMHz), 0)},
		}, r.work(d.Totals), record{lastShare(d.Shares), {"Device Elapsed", int(r.Uptime.Seconds())}}))
	}
	return records
}

func (r rig) cgminerPools() []record {
	var records []record
	for i, p := range r.Pools {
		status := "Alive"
		if p.State() == state.PoolDown {
			status = "Dead"
		}
		records = append(records, record{
			{"POOL", i}, {"URL", p.URL}, {"Status", status}, {"Priority", i}, {"Getworks", p.Jobs},
			{"Accepted", p.Accepted}, {"Rejected", p.Rejected}, {"Stale", p.Stale}, {"Get Failures", p.Disconnects},
			{"User", p.User}, lastShare(p.Shares), {"Difficulty Accepted", decimal(p.AcceptedDifficulty, 8)},
			{"Stratum Active", p.Active}, {"Stratum Difficulty", decimal(p.Difficulty, 8)},
		})
	}
	return records
}

// cgminerVersion is how many tools find out what they are talking to.
func (r rig) cgminerVersion() []record {
	return []record{{{"Miner", "adit " + r.version}, {"CGMiner", r.version}, {"API", "3.7"}}}
}
