# shellcheck shell=bash
# What the tests of packages and fleets share.
set -euo pipefail

# Generous, for a machine that is busy with other things.
patience=180

fail() {
	echo "FAIL: $*" >&2
	exit 1
}

pass() { echo "ok: $*"; }

need() { # PROGRAM...
	local program
	for program; do
		command -v "$program" >/dev/null || fail "install $program: see docs/installing.md and docs/fleets.md"
	done
}

eventually() { # WHAT COMMAND...
	local what=$1 deadline=$((SECONDS + patience))
	shift
	until "$@" >/dev/null 2>&1; do
		((SECONDS < deadline)) || { "$@" || fail "timed out waiting until $what"; }
		sleep 0.5
	done
}

# same compares what a test got with what it wants.
same() { # WHAT GOT WANT
	[[ $2 == "$3" ]] || fail "$1 is '$2', and not '$3'"
}

# isolate runs the calling script again with no network but loopback, and with processes and mounts
# that end when it does. Its $work is a folder in memory.
isolate() { # ARGUMENT...
	if [[ $$ != 1 ]]; then
		((EUID == 0)) || fail "run this as root: it makes namespaces"
		need unshare ip
		exec unshare --net --mount --pid --mount-proc --kill-child "$0" "$@"
	fi
	# Process 1 of someone's container would come here with a network.
	same "the list of live network links" "$(ip -brief link show up)" ""
	ip link set lo up
	work=/run/adit-test
	mount -t tmpfs -o mode=755 tmpfs /run
	umask 022
	mkdir $work
	trap 'exit 1' INT TERM
	trap '(($? == 0)) || tail -n 20 $work/*.log >&2' EXIT
}

# start_pool serves scrypt on $pool_address, at a few shares a second for one thread.
start_pool() { # ADIT LOG
	pool_address=127.0.0.1:3333
	"$1" pool -a scrypt --listen $pool_address --difficulty 0.05 --json >"$2.json" 2>"$2" &
	pool_pid=$!
	eventually "the pool listens" grep -q listening "$2"
}

stop_pool() {
	kill "$pool_pid"
	wait "$pool_pid"
}

# status prints what a jq filter makes of a mining adit's status, and fails if that is false.
status() { # PORT FILTER
	curl --silent --fail --noproxy '*' "http://127.0.0.1:$1/api/v1/status" | jq -ecr "$2"
}
