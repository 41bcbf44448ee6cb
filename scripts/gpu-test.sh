#!/bin/sh
# Runs the test programs in this folder against the machine's GPU, on CUDA and OpenCL.
#
#   run [--sanitize] [NAME]...
#
# NAME is a plugin, or chain; the default is all. --sanitize runs the conformance checks
# on CUDA, with small ranges, under compute-sanitizer's memcheck and racecheck.
# BACKENDS='opencl' leaves CUDA out. ADIT_VECTORS names a folder of further known answers.
set -eu
cd "$(dirname "$0")"
export ADIT_REQUIRE_GPU=1

sanitize=false
if [ "${1:-}" = --sanitize ]; then
	sanitize=true
	shift
fi
[ $# -gt 0 ] || set -- ./*.test

sanitized() {
	ADIT_SMALL_RANGES=1 compute-sanitizer --tool "$1" --error-exitcode 1 "$2" -test.run "^TestConformance/cuda/./$3"
}

failed=0
for name; do
	program=./$(basename "$name" .test).test
	echo "== $program"
	if $sanitize; then
		"$program" -test.list '^TestConformance' | grep -q . || continue
		sanitized memcheck "$program" '.' || failed=1
		# racecheck is too slow for the checks that fill the card.
		sanitized racecheck "$program" 'end-of-nonces' || failed=1
	else
		# The tests of the guides read the source tree.
		"$program" -test.v -test.run "/${BACKENDS:-(cuda|opencl)}" -test.skip '^TestGuide' || failed=1
	fi
done
exit $failed
