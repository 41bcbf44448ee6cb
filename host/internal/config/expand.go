package config

import (
	"fmt"
	"os"
	"regexp"
	"strings"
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
