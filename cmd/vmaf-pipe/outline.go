package main

import (
	"context"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/plan"
)

// The man page and the completions are made from what each command prints for
// --help, and so from its flag definitions. A new flag or command needs no work here.

// The commands that describe the others cannot be in the literal of commands: that would be a cycle.
func init() { commands["man"], commands["completion"] = printMan, printCompletion }

// commandOutline is what a command's help says. The name of the scoring command is "".
type commandOutline struct {
	name, about string
	help        []string // in lines
	flags       []flagOutline
}

type flagOutline struct{ short, long, value, about string }

var (
	flagLine    = regexp.MustCompile(`^ +(?:-(\w), )?--([\w-]+)(?: (\S+))? {2,}(\S.*)$`)
	commandLine = regexp.MustCompile(`^  ([a-z]+) {2,}(\S.*)$`)
	choiceList  = regexp.MustCompile(`: ((?:\w+, )*\w+ or \w+)(?: \(default.*\))?$`)
)

func flagIn(line string) (f flagOutline, ok bool) {
	m := flagLine.FindStringSubmatch(line)
	if m == nil {
		return f, false
	}
	return flagOutline{m[1], m[2], m[3], m[4]}, true
}

func outlineOf(ctx context.Context, name string, do command) commandOutline {
	var help strings.Builder
	_ = do(ctx, []string{"--help"}, &help, io.Discard) // a command without flags refuses this one too
	c := commandOutline{name: name, help: slices.Collect(strings.Lines(help.String()))}
	for i, line := range c.help {
		c.help[i] = strings.TrimRight(line, " \n")
		if f, ok := flagIn(c.help[i]); ok {
			c.flags = append(c.flags, f)
		}
	}
	return c
}

// outline describes the scoring command, and then the others.
func outline(ctx context.Context) (scoring commandOutline, others []commandOutline) {
	scoring, abouts := outlineOf(ctx, "", score), map[string]string{}
	for _, line := range scoring.help {
		if m := commandLine.FindStringSubmatch(line); m != nil {
			abouts[m[1]] = m[2]
		}
	}
	for _, name := range slices.Sorted(maps.Keys(commands)) {
		c := outlineOf(ctx, name, commands[name])
		c.about = abouts[name]
		others = append(others, c)
	}
	return scoring, others
}

// spellings are the flag's names, with their dashes.
func (f flagOutline) spellings() []string {
	if f.short == "" {
		return []string{"--" + f.long}
	}
	return []string{"-" + f.short, "--" + f.long}
}

func (f flagOutline) takesPath() bool { return f.value == "FILE" || f.value == "FOLDER" }

// choices are the words that a shell offers as the flag's value.
func (f flagOutline) choices() (words []string) {
	switch list := choiceList.FindStringSubmatch(f.about); {
	case f.value == "MODEL":
		for _, m := range vmafpipe.PublishedModels() {
			words = append(words, m.ShortName)
		}
	case f.value == "FEATURE":
		for _, d := range plan.Definitions {
			words = append(words, d.Name)
		}
	case f.value != "" && list != nil:
		words = strings.Split(strings.Replace(list[1], " or ", ", ", 1), ", ")
	}
	return words
}
