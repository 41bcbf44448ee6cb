#!/usr/bin/env bash
# Installs each package as its users would, and mines with it. It changes the machine that it runs
# on, so machine.sh runs it.
# shellcheck source=packaging/test/lib.sh
. "$(dirname "$0")/lib.sh"
[[ -d /given/dist ]] || fail "run 'make package-test'"
need jq curl dpkg setpriv pgrep
cd /tmp

port=4067
as_nobody=(setpriv --reuid nobody --regid nogroup --clear-groups env HOME=/nonexistent)
accepted() { status $port '.accepted > 0 and .invalid == 0'; }
plugin_count() { "$@" plugin list --json | jq '[.[] | select(.error == null)] | length'; }

mines() { # COMMAND...
	"$@" -a scrypt -o "$pool_address" -u wallet -d cpu -t 1 --api-bind $port >miner.log 2>&1 &
	eventually "$* has a share accepted" accepted
	kill $!
	wait $!
}

# A user without a home, who cannot write where the programs are.
works_for_anyone() { # ADIT
	same "the number of plugins that $1 finds" "$(plugin_count "${as_nobody[@]}" "$1" 2>/dev/null)" "$plugins"
	mines "${as_nobody[@]}" "$1"
}

test_archive() {
	works_for_anyone "$archive/adit"
	pass "the archive mines"

	cp -a "$archive" /given/old
	mkdir /given/old/{lib64,proc,tmp}
	cp -a /given/sysroot/lib64/. /given/old/lib64
	mount -t proc proc /given/old/proc
	mines chroot /given/old /adit
	pass "it mines on the oldest glibc"
}

test_installs() {
	cp -a /given/installed/opt/. /opt
	works_for_anyone /opt/made/bin/adit
	works_for_anyone /opt/go/adit
	pass "make install and go install mine"
}

service_is() { [[ $(systemctl show --value -p "$1" adit) == "$2" ]]; }
journal_has() { journalctl -u adit | grep -- "$1"; }

configure_service() { # FURTHER_KEYS
	sed "s/pool.example:3333/$pool_address/; s/\"algo\"/$1, \"api-bind\": $port, &/" /etc/adit/config.example.json >/etc/adit/config.json
}

test_deb() {
	dpkg --install /given/dist/*.deb >/dev/null
	same "what systemd says of the unit" "$(systemd-analyze verify --man=no adit.service 2>&1)" ""
	same "a new service" "$(systemctl is-enabled adit)" disabled
	systemctl enable --quiet --now adit
	service_is ActiveState inactive || fail "the service runs without a config"
	pass "the service stays off until it is configured"

	configure_service '"devices": "cpu", "threads": 1'
	systemctl start adit
	eventually "the service has a share accepted" accepted
	same "its login" "$(status $port '.pools[0].user')" "WALLET.$HOSTNAME"
	local pid
	pid=$(systemctl show --value -p MainPID adit)
	same "its user" "$(stat -c %U "/proc/$pid")" adit
	grep -q '^Seccomp:.2' "/proc/$pid/status" || fail "the service has no system call filter"
	nsenter --target "$pid" --mount test ! -w /etc || fail "the service's /etc is writable"
	pgrep -u adit -f '^/var/cache/adit/.*/adit-plugin-scrypt' >/dev/null || fail "the plugin does not run from a private copy"
	"${as_nobody[@]}" test ! -r /etc/adit/config.json || fail "anyone can read the pool's password"
	pass "the service mines in its sandbox"

	tar -xzf /given/dist/adit-plugin-scrypt_*_linux_amd64.tar.gz
	(umask 077 && adit plugin install adit-plugin-scrypt_*/adit-plugin-scrypt >/dev/null)
	eventually "the service runs root's plugin" journal_has 'replaced the plugin.*/usr/local/lib/adit/plugins/'
	adit plugin remove scrypt >/dev/null
	service_is MainPID "$pid" || fail "the service restarted"
	pass "a plugin from its own archive, installed by root, reaches the service"

	# PoCL compiles and loads code as a GPU's driver does.
	configure_service '"backend": "opencl"'
	dpkg --install /given/dist/*.deb >/dev/null
	service_is MainPID "$pid" && fail "an upgrade did not restart the service"
	eventually "the service mines on OpenCL" status $port '.devices[0] | .backend == "opencl" and .hashes > 0'
	pass "an upgrade restarts it, and OpenCL compiles in the sandbox"

	dpkg --purge adit >/dev/null 2>&1
	pgrep -u adit && fail "the service outlived its package"
	same "what is left" "$(find /etc /usr/bin /usr/lib /var/cache -maxdepth 4 -name 'adit*')" ""
	pass "a purge leaves no service, config or cache"
}

# hive_start does as HiveOS does, with the flight sheet in the environment.
hive_start() {
	cd $hive
	# shellcheck source=/dev/null
	. ./h-manifest.conf && . ./h-config.sh && exec ./h-run.sh
}

hive_stats() { # FILTER
	# shellcheck disable=SC2016 # for the inner shell
	bash -c '. "$0/h-stats.sh"; echo "{\"khs\": $khs, \"stats\": $stats}"' $hive | jq -ec "$1"
}

test_hiveos() {
	local hive=/hive/miners/custom/adit file
	file=$(basename /given/dist/adit-[0-9]*.tar.gz)
	same "the name that HiveOS finds" "${file%-*}" adit
	mkdir -p ${hive%/*}
	tar -xzf "/given/dist/$file" -C ${hive%/*}
	chown -R nobody $hive
	same "the stats of a stopped miner" "$(hive_stats .)" '{"khs":0,"stats":null}'

	# shellcheck disable=SC2016 # a password is text
	local password='c=LTC,d=1 "$(touch /tmp/ran)" ${X} %ABC%'
	export CUSTOM_ALGO=scrypt CUSTOM_TEMPLATE=wallet CUSTOM_PASS=$password WORKER_NAME=rig7
	export CUSTOM_URL=$pool_address$'\r\n\nstratum+tcp://'$pool_address/ CUSTOM_USER_CONFIG=$'-q -d cpu\r\n-t 1 --cache-dir "/tmp/a b*"'
	hive_start >/dev/null &
	eventually "HiveOS sees a share" hive_stats '.khs > 0 and .stats.ar[0] > 0'
	same "the stats" "$(hive_stats '[.stats.hs == [.khs], (.stats | .hs_units, .algo, .temp, .fan, .bus_numbers, .ar[1], (.uptime | type))]')" \
		'[true,"khs","scrypt",[0],[0],[null],0,"number"]'
	same "the logins" "$(status $port '[.pools[].user]')" '["wallet.rig7","wallet.rig7"]'
	grep -qzxF "ADIT_PASS=$password" /proc/$!/environ || fail "the password did not arrive as it was"
	[[ -d '/tmp/a b*' && -f /var/log/miner/custom/adit/adit.log && ! -e /tmp/ran ]] || fail "the extra flags or the log went astray"
	kill $!
	wait $!

	same "a login with a worker, and an empty last argument" "$(CUSTOM_TEMPLATE=me.farm CUSTOM_USER_CONFIG='--dry-run --json -d cpu -p ""' hive_start | jq -r '[.. | .user? // empty][0]')" me.farm
	[[ $(CUSTOM_USER_CONFIG='-p "open' hive_start 2>&1) == *'check the quotes'* ]] || fail "an open quote drew no message"
	pass "HiveOS's variables become a run and its stats"

	# shellcheck disable=SC2317 # called by h-stats.sh, in place of the program
	curl() {
		echo '{"version": "1.2", "uptime_seconds": 61.5, "accepted": 7, "rejected": 1, "devices": [
			{"algorithm": "ethash", "hashes_per_second": 30500000, "pci_bus": 1, "celsius": 60.5, "fan_percent": 70},
			{"algorithm": "ethash", "hashes_per_second": 1500, "pci_bus": 10, "celsius": 62, "fan_percent": null}]}'
	}
	export -f curl
	same "the stats of two cards" "$(hive_stats '[.khs, .stats[]]')" '[30501.5,[30500,1.5],"khs",[60,62],[70,0],[1,10],61,"1.2",[7,1],"ethash"]'
	pass "the stats of cards are parallel lists"
}

(cd /given/dist && sha256sum --check --quiet SHA256SUMS)
tar -xzf /given/dist/adit_*_linux_amd64.tar.gz -C /opt
archive=$(echo /opt/adit_*_linux_amd64)
plugins=$(find /given/dist -name 'adit-plugin-*_linux_amd64.tar.gz' | wc -l)
start_pool "$archive/adit" pool.log
trap '(($? == 0)) || { tail /tmp/*.log; journalctl --no-pager -n 30; } >&2' EXIT

test_archive
test_installs
test_deb
(test_hiveos)
stop_pool
