package config

import "github.com/adit-miner/adit/host/internal/hardware"

// Hardware is the thermal guard, power limits and clock locks.
var Hardware = Section{"Heat and power (one value for all GPUs, a list, or a list of PCI=VALUE)", func(f *Flags, o *Options) {
	add := func(field *string, name, usage string, aliases ...string) {
		f.Var(Parsed(field, hardware.Checker(name)), name, usage)
		f.Alias(name, aliases...)
	}
	h := &o.Hardware
	add(&h.StopCelsius, "tstop", "pause a GPU at this many `DEGREES` Celsius, or off (default: just under its own slowdown)", "max-temp", "temp-cutoff", "temperature-limit")
	add(&h.StartCelsius, "tstart", "resume it at this many `DEGREES` (default: 10 fewer)", "temperature-start")
	add(&h.PowerLimit, "power-limit", "limit an NVIDIA card to so many `WATTS`, or a percentage such as 70%, until exit", "pl")
	add(&h.CoreMHz, "lock-cclock", "lock an NVIDIA card's core clock at `MHZ` until exit", "cclk")
	add(&h.MemoryMHz, "lock-mclock", "lock an NVIDIA card's memory clock at `MHZ` until exit", "mclk")
}}
