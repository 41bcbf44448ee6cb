// The assembly generators, in the _asm folders, run with -modfile=asm.mod. That keeps avo out of
// go.mod, while they can still import the constants of the package that they generate for.
module github.com/adit-miner/adit

go 1.27.0

require (
	github.com/mmcloughlin/avo v0.6.0 // indirect
	golang.org/x/mod v0.44.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/tools v0.54.0 // indirect
)
