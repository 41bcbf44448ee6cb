package legacy

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/adit-miner/adit/host/internal/state"
)

// Claymore is the JSON-RPC of Claymore's miner and of ethminer.
var Claymore = Protocol{isComplete: endsJSON, answer: answerClaymore}

// The error codes of JSON-RPC.
const (
	parseError     = -32700
	methodNotFound = -32601
)

// decode reads the first value and ignores what follows, which is often a newline or a NUL.
func decode(request []byte, into any) error {
	return json.NewDecoder(bytes.NewReader(request)).Decode(into)
}

// endsJSON holds once more text could not change the outcome.
func endsJSON(request []byte) bool {
	err := decode(request, new(json.RawMessage))
	return !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF)
}

func answerClaymore(request []byte, r rig) []byte {
	var call struct {
		ID     json.RawMessage
		Method string
	}
	type failure struct {
		Code    int    `json:"code"`
		Message string `json:"message"`
	}
	err := decode(request, &call)
	reply := struct {
		ID      json.RawMessage `json:"id"`
		Version string          `json:"jsonrpc"`
		Result  []string        `json:"result,omitempty"`
		Error   *failure        `json:"error"`
	}{ID: call.ID, Version: "2.0"}
	switch {
	case err != nil:
		reply.Error = &failure{parseError, "want a JSON-RPC request"}
	case call.Method == "miner_getstat1":
		reply.Result = r.stat1()
	case call.Method == "miner_getstat2":
		reply.Result = r.stat2()
	default:
		reply.Error = &failure{methodNotFound, "only miner_getstat1 and miner_getstat2 are offered"}
	}
	line, _ := json.Marshal(reply) // The ID has been parsed, and the rest is strings.
	return append(line, '\n')
}

// stat1 must stay at nine elements: RainbowMiner reads a tenth as power.
func (r rig) stat1() []string {
	disconnects := 0
	for _, p := range r.Pools {
		disconnects += p.Disconnects
	}
	_, address, _ := strings.Cut(r.activePool().URL, "://")
	return []string{
		"adit-" + r.version,
		fmt.Sprint(int(r.Uptime.Minutes())),
		fmt.Sprintf("%.0f;%d;%d", r.Rate/1e3, r.Accepted, r.Rejected),
		r.perDevice(func(d state.Device) any { return fmt.Sprintf("%.0f", d.Rate/1e3) }),
		"0;0;0", // the second coin of a dual miner
		r.perDevice(func(state.Device) any { return "off" }),
		r.perDevice(func(d state.Device) any {
			return fmt.Sprintf("%.0f;%.0f", orZero(d.Readings.Celsius), orZero(d.Readings.FanPercent))
		}),
		address,
		fmt.Sprintf("%d;%d;0;0", r.Invalid, disconnects),
	}
}

func (r rig) stat2() []string {
	secondCoin := r.perDevice(func(state.Device) any { return 0 })
	latency := r.activePool().Latency.Milliseconds()
	watts, _ := r.Power()
	return append(r.stat1(),
		r.perDevice(func(d state.Device) any { return d.Accepted }),
		r.perDevice(func(d state.Device) any { return d.Rejected }),
		r.perDevice(func(d state.Device) any { return d.Invalid }),
		secondCoin, secondCoin, secondCoin,
		r.perDevice(func(d state.Device) any { return bus(d) }),
		fmt.Sprintf("%d;%[1]d;%[1]d", latency), // least, most and mean
		fmt.Sprintf("%.0f", orZero(watts)),
	)
}

func (r rig) perDevice(value func(state.Device) any) string {
	var values []string
	for _, d := range r.Devices {
		values = append(values, fmt.Sprint(value(d)))
	}
	return strings.Join(values, ";")
}

// bus is -1 for a device that is on none.
func bus(d state.Device) int {
	if number, known := d.Bus(); known {
		return number
	}
	return -1
}
