// Package e2e holds the tests that run adit and its plugins as an operator does.
package e2e
