package main

import (
	"cmp"
	"errors"
	"regexp"

	"github.com/spf13/pflag"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

// suggestFlag names the flag that an unknown one resembles, also if it has one dash as FFmpeg's do.
func suggestFlag(err error, flags *pflag.FlagSet) string {
	var unknown *pflag.NotExistError
	if !errors.As(err, &unknown) {
		return ""
	}
	return fault.Suggestion(cmp.Or(unknown.GetSpecifiedShortnames(), unknown.GetSpecifiedName()), longNames(flags))
}

func longNames(flags *pflag.FlagSet) (names []string) {
	flags.VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
	return names
}

func suggestCommand(typed string) string {
	var names []string
	for _, match := range regexp.MustCompile("(?m)"+commandLine.String()).FindAllStringSubmatch(introduction, -1) {
		names = append(names, match[1])
	}
	return fault.Suggestion(typed, names)
}
