package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"
)

const introduction = `vmaf-pipe scores a distorted video against its reference, with libvmaf's numbers.

  vmaf-pipe -i ref.mp4 -i dis.mp4
  vmaf-pipe -i ref.mp4 -i dis.mp4 -m v1 --feature psnr --json -o scores.json
  vmaf-pipe -r ref.yuv -d dis.yuv -w 1920 -h 1080 -p 420 -b 8
  vmaf-pipe -i ref.mp4 -i 1080.mp4 -i 720.mp4 --gate 'vmaf.p5>=80'

Commands:
  encode      run ffmpeg, and score the encode while it is made
  batch       score many pairs, from a list or two folders
  merge       join the logs of shards
  ffmpeg      take FFmpeg's command line, and score its libvmaf and xpsnr filters
  shim        make a link named ffmpeg, for ab-av1, Av1an and scripts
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
