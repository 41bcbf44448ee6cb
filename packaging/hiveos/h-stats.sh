#!/usr/bin/env bash
# HiveOS's agent sources this, and reads khs and stats. Nothing else of the agent's may change.
# shellcheck disable=SC2034

stats=$(
	# shellcheck source=packaging/hiveos/h-manifest.conf
	. "$(dirname "${BASH_SOURCE[0]}")/h-manifest.conf"
	curl --silent --fail --noproxy '*' --max-time 5 "http://127.0.0.1:$CUSTOM_API_PORT/api/v1/status" | jq -c '{
		hs: [.devices[].hashes_per_second / 1000],
		hs_units: "khs",
		temp: [.devices[] | .celsius // 0 | floor],
		fan: [.devices[] | .fan_percent // 0 | floor],
		bus_numbers: [.devices[].pci_bus],
		uptime: (.uptime_seconds | floor),
		ver: .version,
		ar: [.accepted, .rejected],
		algo: .devices[0].algorithm
	}'
) || stats=
: "${stats:=null}"
khs=$(jq '.hs // [0] | add // 0' <<<"$stats")
