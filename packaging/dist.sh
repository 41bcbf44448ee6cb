#!/usr/bin/env bash
# Fills dist/ from folders of programs, each named OS_ARCH. "make dist" builds them and runs this.
#
#   packaging/dist.sh VERSION FOLDER...
set -euo pipefail
umask 022

version=$1
shift
dist=$PWD/dist
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
# Ubuntu 18.04's, on which HiveOS images are still based.
newest_glibc=2.27
export SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || date +%s)}

fail() {
	echo "$0: $*" >&2
	exit 1
}

check_linkage() { # FOLDER
	local program needed
	for program in "$1"/*; do
		needed=$(objdump -p "$program" | sed -n 's/.* GLIBC_//p' | cat - <(echo $newest_glibc) | sort -V | tail -1)
		[[ $needed == "$newest_glibc" ]] || fail "$program needs glibc $needed, which is past $newest_glibc: check SYSROOT"
	done
	[[ $(objdump -T "$1/adit") == *nvmlInit* ]] || fail "$1/adit was built without NVML"
}

# The programs are linked statically with Go's library and these modules, whose terms go with them.
notices() { # FOLDER...
	local module dir
	{
		echo "Go $(go env GOROOT)"
		go version -m "$@" | awk '$1 == "dep" { print $2 }' | sort -u | xargs go list -m -f '{{.Path}}@{{.Version}} {{.Dir}}'
	} | while read -r module dir; do
		printf '\n======== %s\n\n' "$module"
		find "$dir" -maxdepth 1 -type f -iregex '.*/\(licen[cs]e\|copying\|notice\)[^/]*' -print0 | sort -z | xargs -0r cat
	done
}

add_licences() { # FOLDER
	install -D -m 644 -t "$1" LICENSE "$stage/THIRD-PARTY-NOTICES"
}

add_docs() { # FOLDER
	add_licences "$1"
	cp -R --no-preserve=mode README.md docs "$1"
}

# pack turns a staged folder into an archive that depends on the files alone.
pack() ( # FOLDER [ARCHIVE_NAME]
	cd "$stage"
	find "$1" -exec touch -d "@$SOURCE_DATE_EPOCH" {} +
	if [[ $1 == *_windows_* ]]; then
		find "$1" | LC_ALL=C sort | TZ=UTC zip -qX "$dist/$1.zip" -@
	else
		tar --sort=name --owner=0 --group=0 --numeric-owner -czf "$dist/${2:-$1}.tar.gz" "$1"
	fi
)

archives() { # FOLDER
	local suffix=_${version}_${1##*/} plugin name
	install -D -t "$stage/adit$suffix" "$1"/*
	add_docs "$stage/adit$suffix"
	pack "adit$suffix"
	for plugin in "$1"/adit-plugin-*; do
		name=$(basename "$plugin" .exe)$suffix
		install -D -t "$stage/$name" "$plugin"
		add_licences "$stage/$name"
		pack "$name"
	done
}

hiveos() { # FOLDER
	# Its installer takes what follows the last hyphen for the version.
	local hive_version=${version//-/_}
	install -D -t "$stage/adit" "$1"/* packaging/hiveos/*.sh
	sed "s/@VERSION@/$hive_version/" packaging/hiveos/h-manifest.conf >"$stage/adit/h-manifest.conf"
	add_licences "$stage/adit"
	pack adit "adit-$hive_version"
}

deb() { # FOLDER
	local root=$stage/deb deb_version size
	# 1.0.0-rc1 must sort before 1.0.0, and git's 1.0.0-3-gabcdef after it.
	deb_version=$(sed -E 's/^([^-]*)-([a-z])/\1~\2/; s/-/+/g' <<<"$version")
	install -D -t "$root/usr/lib/adit" "$1"/*
	install -d "$root/usr/bin"
	ln -s ../lib/adit/adit "$root/usr/bin/adit"
	install -D -m 644 -t "$root/lib/systemd/system" packaging/deb/adit.service
	install -D -m 644 -t "$root/etc/adit" packaging/deb/config.example.json
	add_docs "$root/usr/share/doc/adit"
	mv "$root/usr/share/doc/adit/"{LICENSE,copyright}
	size=$(du -sk --apparent-size "$root" | cut -f1)

	install -D -t "$root/DEBIAN" packaging/deb/{postinst,prerm,postrm}
	install -m 644 packaging/deb/conffiles "$root/DEBIAN"
	sed "s/@VERSION@/$deb_version/; s/@SIZE@/$size/" packaging/deb/control >"$root/DEBIAN/control"
	# Newer dpkg would choose zstd, which older dpkg cannot read.
	dpkg-deb --root-owner-group -Zgzip -z6 --build "$root" "$dist" >/dev/null
}

[[ $version =~ ^[0-9][0-9A-Za-z.+-]*$ ]] || fail "the version must look like 1.2.3 or 1.2.3-rc1, and is '$version'"
rm -rf "$dist"
mkdir "$dist"
notices "$@" >"$stage/THIRD-PARTY-NOTICES"
for programs; do
	if [[ $programs == */linux_amd64 ]]; then
		check_linkage "$programs"
		deb "$programs"
		hiveos "$programs"
	fi
	archives "$programs"
done
cd "$dist"
sha256sum adit* >SHA256SUMS
ls
