package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/pflag"
	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxFileSize is room for the most pools, with a page of comments on each.
const maxFileSize = 256 << 10

// ReadFile returns a config file's text, without a byte-order mark.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileSize+1))
	if len(text) > maxFileSize {
		return nil, fmt.Errorf("%s is larger than %d KiB", path, maxFileSize>>10)
	}
	return text, err
}

// document is a config file that is being read.
type document struct {
	*reader
	path string
}

// syntaxError takes apart hujson's message, to drop the text that it quotes, which may be a password.
var syntaxError = regexp.MustCompile(`(?s)^hujson: line (\d+), column (\d+): (invalid literal|.*)`)

func (r *reader) file(path string) (layer, error) {
	text, err := ReadFile(path)
	if err != nil {
		return layer{}, fmt.Errorf("config file: %w", err)
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return layer{}, fmt.Errorf("%s is empty", path)
	}
	// hujson wants a line comment to end in a newline, even at the end of the file.
	root, err := hujson.Parse(append(text, '\n'))
	if err != nil {
		if parts := syntaxError.FindStringSubmatch(err.Error()); parts != nil {
			reason := strings.Replace(parts[3], "invalid literal", `invalid value: text goes in double quotes, with \ written as \\`, 1)
			err = fmt.Errorf("%s: line %s, column %s: %s", path, parts[1], parts[2], reason)
		}
		return layer{}, err
	}
	r.fileText = text
	d := document{r, path}
	var pools [][]setting
	settings, err := d.object(root, false, map[string]func(hujson.Value) error{
		"pools": func(list hujson.Value) (err error) {
			pools, err = d.pools(list)
			return err
		},
	})
	if err != nil {
		return layer{}, err
	}
	return keyedLayer(settings, pools)
}

func (d document) where(value hujson.Value) string {
	return fmt.Sprintf("%s: line %d: ", d.path, 1+bytes.Count(d.fileText[:value.StartOffset], []byte("\n")))
}

func (d document) pools(list hujson.Value) ([][]setting, error) {
	array, isArray := list.Value.(*hujson.Array)
	if !isArray {
		return nil, errors.New(d.where(list) + `"pools" must be a list, as in [{"url": …, "user": …}]`)
	}
	var pools [][]setting
	for _, element := range array.Elements {
		skip := false
		skipIf := func(state string) func(hujson.Value) error {
			return func(value hujson.Value) error {
				read, err := onOff(scalar(value))
				if err != nil {
					return fmt.Errorf("%s%w", d.where(value), err)
				}
				skip = skip || read == state
				return nil
			}
		}
		settings, err := d.object(element, true, map[string]func(hujson.Value) error{
			"name":     func(hujson.Value) error { return nil },
			"disabled": skipIf("true"),
			"enabled":  skipIf("false"),
		})
		if err != nil {
			return nil, err
		}
		url := slices.IndexFunc(settings, func(s setting) bool { return s.name == "url" })
		switch {
		case skip:
		case url < 0:
			return nil, errors.New(d.where(element) + `the pool has no "url"`)
		default:
			pools = append(pools, slices.Concat(settings[url:url+1], settings[:url], settings[url+1:]))
		}
	}
	return pools, nil
}

// object reads members as settings, apart from those that have a reader in special.
func (d document) object(value hujson.Value, inPool bool, special map[string]func(hujson.Value) error) ([]setting, error) {
	object, isObject := value.Value.(*hujson.Object)
	if !isObject {
		return nil, errors.New(d.where(value) + `want an object, as in {"url": …, "user": …}`)
	}
	var settings []setting
	given := map[string]bool{}
	for _, member := range object.Members {
		key := strings.TrimSpace(scalar(member.Name))
		if strings.HasPrefix(key, "_") || member.Value.Value.Kind() == 'n' {
			continue
		}
		s := setting{name: string(d.known.GetNormalizeFunc()(nil, key)), typed: fmt.Sprintf("%.64q", key), where: d.where(member.Name)}
		if given[s.name] {
			return nil, s.blame(errors.New("given twice"))
		}
		given[s.name] = true
		if read, isSpecial := special[s.name]; isSpecial {
			if err := read(member.Value); err != nil {
				return nil, err
			}
			continue
		}
		read, err := d.member(s, member.Value, inPool)
		if err != nil {
			return nil, err
		}
		settings = append(settings, read...)
	}
	return settings, nil
}

func (d document) member(s setting, value hujson.Value, inPool bool) ([]setting, error) {
	flag := d.known.Lookup(s.name)
	switch {
	case flag == nil && advice["--"+s.name] != "":
		return nil, s.blame(errors.New("not offered: " + advice["--"+s.name]))
	case flag == nil:
		return nil, fmt.Errorf("%sunknown key %s (the nearest is %q)", s.where, s.typed, d.known.nearest(s.name, "pools"))
	case commandLineOnly(s.name) || s.name == "config":
		return nil, s.blame(errors.New("only for the command line"))
	}
	texts, err := flagTexts(flag, value)
	if err != nil {
		return nil, s.blame(err)
	}
	var settings []setting
	for _, text := range texts {
		if s.value, err = expand(text); err != nil {
			return nil, s.blame(err)
		}
		if s.value == "" && s.name != "pass" {
			continue // a template's unfilled blank
		}
		read, err := d.read(s)
		if err != nil {
			return nil, err
		}
		if inPool && slices.ContainsFunc(read, func(s setting) bool { return d.known.scopes[s.name] == general }) {
			return nil, s.blame(errors.New(`applies to the whole rig: move it out of "pools"`))
		}
		settings = append(settings, read...)
	}
	return settings, nil
}

// flagTexts returns what would follow the flag on a command line, each time that it is given.
func flagTexts(flag *pflag.Flag, value hujson.Value) ([]string, error) {
	var texts []string
	for part := range value.All() {
		if literal, is := part.Value.(hujson.Literal); is && !utf8.Valid(literal) {
			return nil, errors.New("the text is not UTF-8: save the file as UTF-8")
		}
	}
	switch composite := value.Value.(type) {
	case *hujson.Object:
		for _, member := range composite.Members {
			if flag.Name != "param" || !isScalar(member.Value) {
				return nil, errWantScalar
			}
			texts = append(texts, scalar(member.Name)+"="+wholeNumber.ReplaceAllString(scalar(member.Value), "$1"))
		}
		return texts, nil
	case *hujson.Array:
		for _, element := range composite.Elements {
			if !isScalar(element) || takesOneText[flag.Name] {
				return nil, errWantScalar
			}
			texts = append(texts, scalar(element))
		}
		if _, repeatable := flag.Value.(pflag.SliceValue); repeatable || flag.Name == "param" || len(texts) == 0 {
			return texts, nil
		}
		return []string{strings.Join(texts, ",")}, nil
	}
	return []string{scalar(value)}, nil
}

// wholeNumber matches one as some programs write it into JSON.
var wholeNumber = regexp.MustCompile(`^(\d+)\.0$`)

var errWantScalar = errors.New("want one text, number, true or false")

// takesOneText has the flags that would take a list, joined by commas, for one odd value.
var takesOneText = map[string]bool{"url": true, "user": true, "pass": true, "userpass": true, "worker": true}

func isScalar(value hujson.Value) bool {
	_, isLiteral := value.Value.(hujson.Literal)
	return isLiteral && value.Value.Kind() != 'n'
}

// scalar returns a string unquoted, and a number exactly as it is written.
func scalar(value hujson.Value) string {
	literal, _ := value.Value.(hujson.Literal)
	return literal.String()
}
