package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

const introduction = `vmaf-pipe scores a distorted video against its reference, with libvmaf's numbers.

  vmaf-pipe -i ref.mp4 -i dis.mp4
  vmaf-pipe -i ref.mp4 -i dis.mp4 -m v1 --feature psnr --json -o scores.json
  vmaf-pipe -r ref.yuv -d dis.yuv -w 1920 -h 1080 -p 420 -b 8
  vmaf-pipe -i ref.mp4 -i 1080.mp4 -i 720.mp4 --gate 'vmaf.p5>=80'

Commands:
  encode      run ffmpeg, and score the encode while it is made
  merge       join the logs of shards
  devices     list the back ends, and why each can or cannot be used
  models      list the models
  bench       measure how fast this machine scores
  man         print the man page
  completion  print completions for bash, zsh or fish
`

const exitCodes = `
Exit codes: 0 scored; 1 other failure; 2 wrong usage; 3 an input is missing, damaged,
past a limit or does not match the other; 4 a gate failed; 128 plus the signal when
interrupted.
`

// usages lists flags, without the mark that pflag puts on every switch.
func usages(flags *pflag.FlagSet) string {
	const mark = "[=true|false]"
	return strings.ReplaceAll(flags.FlagUsages(), mark, strings.Repeat(" ", len(mark)))
}

func printHelp(w io.Writer, introduction string, groups []flagGroup) {
	fmt.Fprint(w, introduction)
	for _, group := range groups {
		fmt.Fprintf(w, "\n%s:\n%s", group.title, usages(group.flags))
	}
	fmt.Fprint(w, exitCodes)
}

// printTable runs a command that takes no arguments and prints columns.
func printTable(args []string, stdout io.Writer, rows func(w io.Writer)) error {
	if len(args) > 0 {
		return fault.Usage("this command takes no arguments, but got %q", args[0])
	}
	_, err := stdout.Write(table(rows))
	return err
}

func listDevices(_ context.Context, args []string, stdout, _ io.Writer) error {
	return printTable(args, stdout, func(w io.Writer) {
		fmt.Fprintln(w, "BACKEND\tDEVICE\tSTATUS")
		for _, d := range vmafpipe.Devices() {
			device, status := "-", "usable"
			if d.Name != "" {
				device = fmt.Sprintf("%d: %s", d.Index, d.Name)
			}
			if d.Err != nil {
				status = fmt.Sprint("not usable: ", d.Err)
			}
			if d.Note != "" {
				status += " (" + d.Note + ")"
			}
			fmt.Fprintf(w, "%s\t%s\t%s\n", d.Backend, device, status)
		}
	})
}

func listModels(_ context.Context, args []string, stdout, _ io.Writer) error {
	return printTable(args, stdout, func(w io.Writer) {
		fmt.Fprintln(w, "NAME\tVERSION\tFOR\tWHERE")
		for _, m := range vmafpipe.PublishedModels() {
			if m.Location == "" {
				m.Location = "not here: downloaded on first use"
			}
			fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", m.ShortName, m.Version, m.Description, m.Location)
		}
	})
}
