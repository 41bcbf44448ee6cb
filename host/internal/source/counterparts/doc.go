// Package counterparts tests the adit program against a real node and a real pool on loopback.
package counterparts
