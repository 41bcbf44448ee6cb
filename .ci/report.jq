# Turns the events of `go test -json` into its usual summary, with the output of each test that
# failed, or that was skipped for anything but a GPU.
(map(select(.Test)) | group_by([.Package, .Test])
	| map({name: "\(.[0].Package) \(.[0].Test)", result: (map(.Action | select(IN("pass", "fail", "skip")))[0] // "fail"), output: (map(.Output // "") | add)})
) as $tests
| def count(result): $tests | map(select(.result == result)) | length;
($tests[] | select(.result == "fail") | .output),
($tests[] | select(.result == "skip" and (.output | contains("needs a GPU") | not)) | "UNEXCUSED SKIP \(.name)\n\(.output)"),
(.[] | select(.Test == null) | .Output // empty | select(. != "PASS\n") | rtrimstr("\n")),
"\(count("pass")) passed, \(count("fail")) failed, \(count("skip")) skipped"
