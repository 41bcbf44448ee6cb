#!/usr/bin/env bash
# Runs a script of this folder on a throwaway machine: this one's files under an overlay in memory,
# without the checkout or a network, booted with systemd. Each FOLDER is at /given/NAME there.
#
#   machine.sh SCRIPT FOLDER...
# shellcheck source=packaging/test/lib.sh
. "$(dirname "$0")/lib.sh"
isolate "$@"
need systemctl nsenter findmnt pivot_root pgrep

script=$1
shift
root=$work/root

make_root() { # FOLDER...
	mkdir $work/{upper,overlay} "$root"
	mount -t overlay -o lowerdir=/,upperdir=$work/upper,workdir=$work/overlay overlay "$root"
	local folder
	for folder in "$root"/{dev,run,tmp} "$root$(pwd -P)"; do
		mkdir -p "$folder"
		mount -t tmpfs -o mode=755 tmpfs "$folder"
	done
	chmod 1777 "$root/tmp"
	cp -a /dev/{null,zero,full,random,urandom} "$root/dev"
	for folder in "$(dirname "$0")" "$@"; do
		mount --bind -o ro,X-mount.mkdir "$folder" "$root/given/${folder##*/}"
	done
}

# boot runs in the machine's namespaces. The kernel's settings are the host's, so they are read-only.
boot() { # ROOT
	cd "$1"
	mount -t proc proc proc
	mount --bind -o ro proc/sys proc/sys
	mount -t sysfs -o ro sysfs sys
	mount -t cgroup2 cgroup2 sys/fs/cgroup
	pivot_root . mnt
	umount --lazy /mnt
	# Now that only the overlay is in reach: none of the host's services starts, nor its own adit.
	rm -rf /{etc,lib}/systemd/{system/*.wants,system-generators} /{etc,usr/local/lib}/adit
	: >/etc/machine-id
	exec env -i container=adit-test /lib/systemd/systemd --unit=systemd-journald.service
}

inside() { # COMMAND...
	nsenter --target "$systemd" --all env -i HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin "$@"
}

remove_cgroup() { find "$cgroup" -depth -type d -delete; }

halt() {
	kill -KILL "$machine"
	wait "$machine" 2>/dev/null || true
	eventually "the machine's processes have ended" remove_cgroup
}

make_root "$@"
cgroup=$(mktemp -d "$(findmnt -nft cgroup2 -o TARGET)/adit-test.XXXXXX")
(
	echo $BASHPID >"$cgroup/cgroup.procs"
	export -f boot
	exec unshare --mount --pid --ipc --uts --cgroup --kill-child bash -ec "boot $root"
) &
machine=$!
trap halt EXIT
eventually "systemd has started" grep -q . "$cgroup/init.scope/cgroup.procs"
systemd=$(pgrep --parent $machine)
eventually "systemd is up" inside systemctl is-active systemd-journald.service
inside "/given/test/$script"
