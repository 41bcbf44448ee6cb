#!/usr/bin/env bash
# Runs the Nomad job on a cluster of three agents, against one pool.
#
#   nomad.sh FOLDER_OF_PROGRAMS
# shellcheck source=packaging/test/lib.sh
. "$(dirname "$0")/lib.sh"
isolate "$@"
need nomad jq pgrep

here=$(dirname "$0")
rigs=(rig0 rig1 rig2)
export NOMAD_ADDR=http://127.0.0.1:24646 NOMAD_CLI_NO_COLOR=1 HOME=$work

# Nomad would leave a cgroup of its own on the machine. Its mounts end with the namespace.
umount --recursive --lazy /sys/fs/cgroup

# Every agent reads nomad.hcl, which keeps it from calling cloud metadata addresses and an update
# server. The second file only tells the agents apart and joins them.
start_agent() { # NUMBER
	local name=${rigs[$1]} port=$((24646 + 10 * $1))
	local dir=$work/$name
	mkdir "$dir"
	sed "s|/RUN_DIR|$dir|" "$here/nomad.hcl" >"$dir/nomad.hcl"
	cat >"$dir/agent.hcl" <<-EOF
		name = "$name"
		ports { http = $port  rpc = $((port + 1))  serf = $((port + 2)) }
		server {
		  bootstrap_expect = ${#rigs[@]}
		  server_join { retry_join = ["127.0.0.1:24648"]  retry_interval = "1s" }
		}
		client { meta { adit = "mine" } }
	EOF
	nomad agent -config "$dir/nomad.hcl" -config "$dir/agent.hcl" >"$dir.log" 2>&1 &
}

ready() { nomad node status -json | jq -e "map(select(.Status == \"ready\")) | length == ${#rigs[@]}"; }
allocation() { nomad job allocs -json adit | jq -r ".[] | select(.NodeName == \"$1\") | .ID"; }
accepted() { nomad alloc logs -stderr "$(allocation "$1")" | grep 'share accepted'; }
joined() { (($(grep -c "miner joined.*worker=wallet.$1\$" $work/pool.log) == $2)); }
restarts() { nomad job allocs -json adit | jq -c 'sort_by(.NodeName) | map(.TaskStates.adit.Restarts)'; }
host_of() { pgrep -f "^$work/bin/adit --" | while read -r pid; do grep -qzx "ADIT_WORKER=$1" "/proc/$pid/environ" && echo "$pid"; done; }
no_miner() { ! pgrep -u nobody -f adit; }

install -D -t $work/bin "$1"/*
install -d -o nobody $work/home
start_pool $work/bin/adit $work/pool.log
for number in "${!rigs[@]}"; do
	start_agent "$number"
done
eventually "the agents are ready" ready

nomad job run -detach -var algo=scrypt -var "pools=[\"$pool_address\"]" -var user=wallet -var 'flags=["--devices=cpu", "--threads=1"]' \
	-var program=$work/bin/adit -var account=nobody -var home=$work/home "$here/../nomad/adit.nomad.hcl" >$work/job.log
for rig in "${rigs[@]}"; do
	eventually "$rig joins under its own name" joined "$rig" 1
	eventually "$rig has a share accepted" accepted "$rig"
done
pass "${#rigs[@]} rigs mine, each under its own name"

kill -KILL "$(host_of rig1)"
eventually "rig1 joins again" joined rig1 2
mined_again() { nomad alloc logs -stderr "$(allocation rig1)" | awk '/device ready/ { runs++ } runs == 2 && /share accepted/ { found = 1 } END { exit !found }'; }
eventually "rig1 has a share accepted again" mined_again
same "the restarts" "$(restarts)" '[0,1,0]'
pass "a killed adit is restarted"

nomad job stop -detach adit >>$work/job.log
eventually "no adit or plugin is left" no_miner
stop_pool
jq -e '.duplicate == 0 and .rejected == 0 and .accepted > 3' $work/pool.log.json >/dev/null || fail "the pool counted $(<$work/pool.log.json)"
pass "no duplicate among $(jq .accepted $work/pool.log.json) shares"
