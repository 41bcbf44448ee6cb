#!/usr/bin/env bash
# HiveOS sources this at every start, after h-manifest.conf and the flight sheet. It writes the
# settings that h-run.sh sources. They are variables, so that any extra flag overrides them.

adit_settings() (
	set -f -o pipefail
	local extra url worker=
	# xargs honours quotes, and runs nothing that is in them. The dot keeps an empty last word.
	extra=$(tr -d '\r' <<<"${CUSTOM_USER_CONFIG:-}" | xargs -r printf '%s.\n') || return
	# A login such as WALLET.rig or WALLET/rig has its worker already.
	[[ ${CUSTOM_TEMPLATE:-} == *[./]* ]] || worker=${WORKER_NAME:-}

	printf 'export %s=%q\n' ADIT_ALGO "${CUSTOM_ALGO:-}" ADIT_USER "${CUSTOM_TEMPLATE:-}" \
		ADIT_PASS "${CUSTOM_PASS:-}" ADIT_WORKER "$worker"

	# Flags before the first pool apply to all pools.
	local flags=()
	[[ -z $extra ]] || mapfile -t flags <<<"$extra"
	flags=("${flags[@]%.}")
	for url in ${CUSTOM_URL//$'\r'/}; do
		flags+=(--url "$url")
	done
	echo "flags=(${flags[*]@Q})"
)

if ! (umask 077 && adit_settings >"$CUSTOM_CONFIG_FILENAME"); then
	rm -f "$CUSTOM_CONFIG_FILENAME"
	echo "adit: cannot use the flight sheet; check the quotes in its extra config arguments" >&2
	return 1
fi
