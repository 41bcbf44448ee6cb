// Package adit carries the SDK's source inside the adit program, which writes it into each new
// plugin's folder. It is here because only a package at the root can embed the module's go.mod.
package adit

import "embed"

// Source holds the folder sdk, with the files that make a module of it.
//
//go:embed go.mod go.sum LICENSE all:sdk
var Source embed.FS
