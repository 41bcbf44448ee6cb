package legacy

import "strings"

// Ccminer is the text API of ccminer and cpuminer-opt. Unlike ccminer, it takes no HTTP request
// for a command, since any web page can send one.
var Ccminer = Protocol{
	isComplete: func(request []byte) bool {
		command, ended := word(request)
		return ended || ccminerCommands[command] != nil
	},
	answer: func(request []byte, r rig) []byte {
		var reply []byte
		if command, _ := word(request); ccminerCommands[command] != nil {
			for _, record := range ccminerCommands[command](r) {
				reply = append(reply, record.text(";", ccminerEscape)...)
			}
		}
		return append(reply, 0)
	},
}

var ccminerCommands = map[string]func(rig) []record{"summary": rig.ccminerSummary, "threads": rig.ccminerThreads}

// ccminerEscape blanks the separators, for which the protocol has no escape.
var ccminerEscape = strings.NewReplacer(";", " ", "|", " ", "=", " ")

// ccminerSummary gives 0 for what only a node knows: blocks solved, the network's difficulty and rate.
func (r rig) ccminerSummary() []record {
	return []record{{
		{"NAME", "adit"}, {"VER", r.version}, {"API", "1.9"}, {"ALGO", r.activePool().Algorithm}, {"GPUS", len(r.Devices)},
		{"KHS", decimal(r.Rate/1e3, 2)}, {"SOLV", 0}, {"ACC", r.Accepted}, {"REJ", r.Rejected},
		{"ACCMN", decimal(r.perMinute(r.Accepted), 3)}, {"DIFF", 0}, {"NETKHS", 0}, {"POOLS", len(r.Pools)}, {"WAIT", 0},
		{"UPTIME", int(r.Uptime.Seconds())}, {"TS", r.Time.Unix()},
	}}
}

func (r rig) ccminerThreads() []record {
	var records []record
	for _, d := range r.Devices {
		sensors := d.Readings
		// HiveOS takes TEMP=0.0 for a dead card, and drops its rate.
		temperature := decimal(0, 0)
		if sensors.Celsius != nil {
			temperature = decimal(*sensors.Celsius, 1)
		}
		core, memory := decimal(orZero(sensors.CoreMHz), 0), decimal(orZero(sensors.MemoryMHz), 0)
		records = append(records, record{
			{"GPU", d.Index}, {"BUS", bus(d)}, {"CARD", d.Name}, {"TEMP", temperature}, {"POWER", decimal(1e3*orZero(sensors.Watts), 0)},
			{"FAN", decimal(orZero(sensors.FanPercent), 0)}, {"RPM", 0}, {"FREQ", core}, {"MEMFREQ", memory}, {"GPUF", core}, {"MEMF", memory},
			{"KHS", decimal(d.Rate/1e3, 2)}, {"KHW", decimal(orZero(d.HashesPerJoule())/1e3, 5)}, {"PLIM", 0},
			{"ACC", d.Accepted}, {"REJ", d.Rejected}, {"HWF", d.Invalid}, {"I", 0}, {"THR", 0},
		})
	}
	return records
}
