// Package sdk is what the author of an adit plugin imports.
//
// A plugin is a program whose main function passes a [Plugin] to [Serve]. Each of its
// [Algorithm] values has a description, a plain reference hash and one [Backend] for each kind
// of device that it can search on; packages sdk/cpu and sdk/gpu make those back ends.
//
// The SDK does the rest: it queues the host's work, cuts it into batches that last about
// 20 ms, runs them on the [Searcher], and reports solutions and hash counts.
package sdk
