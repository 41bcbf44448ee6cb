#!/bin/sh
# Measures adit's columns of docs/performance.md: every back end, with the CPU on one thread.
# Arguments go to each `adit bench`, for example --backend cuda.
set -eu
adit=$(dirname "$0")/../bin/adit

while read -r row; do
	echo "== $row"
	# shellcheck disable=SC2086 # a row is several arguments
	"$adit" bench --quiet --threads 1 $row "$@" </dev/null
done <<ROWS
-a scrypt
-a ethash
-a ethash --height 12600000
-a pluck
-a haval256
-a haval256 --param form=stage
-a sm3
-a sm3 --param form=stage
-a x17
-a hsr
ROWS
