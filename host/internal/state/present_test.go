package state

import "testing"

func TestHealth(t *testing.T) {
	alive := []Pool{{Alive: true}}
	for name, c := range map[string]struct {
		device  Device
		pools   []Pool
		reason  string
		healthy bool
	}{
		"hashing":            {Device{Status: Mining, Rate: 1}, alive, "mining", true},
		"building a dataset": {Device{Status: Preparing}, alive, "preparing", true},
		"just paused":        {Device{Status: Paused, Rate: 1}, alive, "paused", true},
		"hung":               {Device{Status: Mining}, alive, "no device is hashing", false},
		"just lost the pool": {Device{Status: Idle, Pool: -1, Rate: 1}, []Pool{{}}, "no pool is alive", false},
	} {
		if reason, healthy := (Snapshot{Devices: []Device{c.device}, Pools: c.pools}).Health(); reason != c.reason || healthy != c.healthy {
			t.Errorf("%s: got %q, %v", name, reason, healthy)
		}
	}
}

func TestEfficiencyLeavesOutUnmeteredDevices(t *testing.T) {
	metered := Device{Rate: 500, Readings: Readings{Watts: new(100.0)}}
	watts, perJoule := Snapshot{Devices: []Device{metered, {Rate: 1e6}, metered}}.Power()
	if *watts != 200 || *perJoule != 5 {
		t.Errorf("got %v W and %v H/J", *watts, *perJoule)
	}
}
