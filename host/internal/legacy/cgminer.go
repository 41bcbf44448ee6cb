package legacy

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Cgminer is the API of cgminer and sgminer, in its JSON form and its text form.
var Cgminer = Protocol{
	isComplete: func(request []byte) bool {
		if isJSON(request) {
			return endsJSON(request)
		}
		commands, ended := word(request)
		return ended || joined(commands) != nil
	},
	answer: func(request []byte, r rig) []byte {
		if isJSON(request) {
			return append(r.cgminerJSON(request), 0)
		}
		return append(r.cgminerText(request), 0)
	},
}

// cgminerCommand is how one command is answered. An error has no section.
type cgminerCommand struct {
	code    int
	message string
	section string
	records func(rig) []record
}

var (
	cgminerCommands = map[string]cgminerCommand{
		"summary": {11, "Summary", "SUMMARY", rig.cgminerSummary},
		"devs":    {9, "%d GPU(s)", "DEVS", rig.cgminerDevices},
		"pools":   {7, "%d Pool(s)", "POOLS", rig.cgminerPools},
		"version": {22, "CGMiner versions", "VERSION", rig.cgminerVersion},
	}
	invalidCommand = cgminerCommand{code: 14, message: "Invalid command"}
	invalidJSON    = cgminerCommand{code: 23, message: "Invalid JSON"}

	cgminerEscape = strings.NewReplacer(`\`, `\\`, "|", `\|`, ",", `\,`, "=", `\=`)
)

func isJSON(request []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(request), []byte("{")) }

// joined returns the distinct commands of "summary+devs", or nil if one is unknown.
func joined(commands string) []string {
	var names []string
	for name := range strings.SplitSeq(commands, "+") {
		if _, known := cgminerCommands[name]; !known {
			return nil
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (c cgminerCommand) run(r rig) (status record, records []record) {
	outcome, message := "E", c.message
	if c.records != nil {
		outcome, records = "S", c.records(r)
		message = strings.Replace(message, "%d", fmt.Sprint(len(records)), 1)
	}
	return record{{"STATUS", outcome}, {"When", r.Time.Unix()}, {"Code", c.code}, {"Msg", message}, {"Description", "adit " + r.version}}, records
}

func (c cgminerCommand) object(r rig) record {
	status, records := c.run(r)
	reply := record{{"STATUS", []record{status}}}
	if c.section != "" {
		reply = append(reply, field{c.section, records})
	}
	return append(reply, field{"id", 1})
}

func (c cgminerCommand) text(r rig) []byte {
	status, records := c.run(r)
	reply := []byte(status.text(",", cgminerEscape))
	// The records of a list are named by their first field, as in GPU=0.
	if c.section == "SUMMARY" || c.section == "VERSION" {
		reply = append(reply, c.section+","...)
	}
	for _, record := range records {
		reply = append(reply, record.text(",", cgminerEscape)...)
	}
	return reply
}

func (r rig) cgminerJSON(request []byte) []byte {
	var call struct{ Command string }
	err := decode(request, &call)
	var reply record
	switch names := joined(call.Command); {
	case err != nil:
		reply = invalidJSON.object(r)
	case names == nil:
		reply = invalidCommand.object(r)
	case !strings.Contains(call.Command, "+"):
		reply = cgminerCommands[call.Command].object(r)
	default:
		// Each part is an array, whatever cgminer's manual shows. HiveOS depends on it.
		for _, name := range names {
			reply = append(reply, field{name, []record{cgminerCommands[name].object(r)}})
		}
		reply = append(reply, field{"id", 1})
	}
	text, _ := json.Marshal(reply) // A presentable snapshot has no number that JSON lacks.
	return text
}

func (r rig) cgminerText(request []byte) []byte {
	commands, _ := word(request)
	names := joined(commands)
	if names == nil {
		return invalidCommand.text(r)
	}
	var reply []byte
	for _, name := range names {
		if strings.Contains(commands, "+") {
			reply = fmt.Appendf(reply, "CMD=%s|", name)
		}
		reply = append(reply, cgminerCommands[name].text(r)...)
	}
	return reply
}
