package graph

import (
	"fmt"
	"regexp"
	"strings"
)

const space = " \n\t\r"

// scanner is the text that is left to read.
type scanner string

func (s *scanner) skipSpace() { *s = scanner(strings.TrimLeft(string(*s), space)) }

// take reads a character if it is the next.
func (s *scanner) take(c byte) bool {
	found := *s != "" && (*s)[0] == c
	if found {
		*s = (*s)[1:]
	}
	return found
}

// token reads up to one of some characters, and removes one level of FFmpeg's quoting:
// a backslash keeps the next character, single quotes keep all between them, and other space at either end is dropped.
func (s *scanner) token(ends string) string {
	var text string
	protected := 0
	for s.skipSpace(); ; {
		plain := strings.IndexAny(string(*s)+`\`, ends+`\'`)
		text, *s = text+string((*s)[:plain]), (*s)[plain:]
		switch {
		case len(*s) > 1 && s.take('\\'):
			text, *s = text+string((*s)[:1]), (*s)[1:]
			protected = len(text)
		case s.take('\\'):
			text += `\`
		case s.take('\''):
			quoted, rest, closed := strings.Cut(string(*s), "'")
			if text, *s = text+quoted, scanner(rest); closed {
				protected = len(text)
			}
		default:
			return text[:protected] + strings.TrimRight(text[protected:], space)
		}
	}
}

// escape is the reverse of token.
func escape(text, ends string) string {
	var escaped []byte
	for _, c := range []byte(text) {
		if strings.IndexByte(ends+space+`\'`, c) >= 0 {
			escaped = append(escaped, '\\')
		}
		escaped = append(escaped, c)
	}
	return string(escaped)
}

// Option is a key and its value, with no escaping left.
type Option struct{ Key, Value string }

var optionKey = regexp.MustCompile(`^[ \n\t\r]*([\w./-]*)[ \n\t\r]*=`)

// Options reads a filter's arguments. Those before the first key take their keys from positional.
func (f Filter) Options(positional ...string) (options []Option, _ error) {
	for s := scanner(f.Args); s != ""; s.take(':') {
		var key string
		if m := optionKey.FindStringSubmatch(string(s)); m != nil {
			key, s, positional = m[1], s[len(m[0]):], nil
		} else if len(positional) > 0 {
			key, positional = positional[0], positional[1:]
		} else {
			return nil, fmt.Errorf("%q lacks the name of an option", s)
		}
		options = append(options, Option{key, s.token(":")})
	}
	return options, nil
}

// Dictionary reads key=value:key=value, as the options model and feature of libvmaf hold it.
func Dictionary(text string) (options []Option, _ error) {
	for s := scanner(text); s != ""; s.take(':') {
		o := Option{Key: s.token("=")}
		if s.take('=') {
			o.Value = s.token(":")
		}
		if o.Key == "" || o.Value == "" {
			return nil, fmt.Errorf("%q is not of the form key=value:key=value", text)
		}
		options = append(options, o)
	}
	return options, nil
}
