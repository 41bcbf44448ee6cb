package config

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"unicode"
)

// reference matches ${NAME}, its escape $${, and T-Rex's %NAME%. The last needs three characters,
// since two between percent signs are a URL's escape.
var reference = regexp.MustCompile(`\$\$\{|\$\{[A-Za-z_]\w*\}|%[A-Za-z_]\w{2,}%`)

// expand puts environment variables and the host name into a value of the config file. A bare
// $NAME is left alone, as passwords have such things.
func expand(text string) (string, error) {
	var failure error
	expanded := reference.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$${" {
			return "${"
		}
		name := strings.Trim(match, "${}%")
		if value, found := os.LookupEnv(name); found {
			return value
		}
		// Shells set HOSTNAME without exporting it.
		if strings.EqualFold(name, "HOSTNAME") {
			host, err := os.Hostname()
			if err != nil {
				failure = err
			}
			return host
		}
		// Mining for a wallet called "%WALLET%" would earn nothing.
		if match[0] == '$' || name == strings.ToUpper(name) {
			failure = fmt.Errorf("the environment variable %s is not set", name)
		}
		return match
	})
	return expanded, failure
}

// takesPath has the settings that name a file or a folder.
var takesPath = map[string]bool{"config": true, "plugin-dir": true, "cache-dir": true, "log-file": true, "block-dir": true}

// expandPath reads a leading ~ as the home folder, which no shell does in a file or in --flag=~/x.
func expandPath(path string) (string, error) {
	if strings.ContainsFunc(path, unicode.IsControl) {
		return "", errors.New(`the path has a control character, as from a Windows line end, or from a \ that JSON wants written as \\`)
	}
	rest, inHome := strings.CutPrefix(path, "~")
	if !inHome || rest != "" && !os.IsPathSeparator(rest[0]) {
		return path, nil
	}
	home, err := os.UserHomeDir()
	return home + rest, err
}
