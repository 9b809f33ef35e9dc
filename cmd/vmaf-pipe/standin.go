package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/google/shlex"
	"github.com/spf13/pflag"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/standin"
)

const ffmpegIntroduction = `vmaf-pipe ffmpeg takes FFmpeg's command line. It scores a command whose graph has libvmaf,
libvmaf_cuda or xpsnr and whose output is -f null, and hands any other to the real ffmpeg.

  vmaf-pipe ffmpeg -i dis.mp4 -i ref.mp4 -lavfi libvmaf -f null -

The variable ` + standin.FlagsVariable + ` may hold --offset, --shortest and the hardware flags.
`

const shimIntroduction = `vmaf-pipe shim FOLDER makes a link named ffmpeg there, and prints the line that puts it first on PATH.
Programs that run ffmpeg for VMAF or XPSNR are then scored by vmaf-pipe.

  eval "$(vmaf-pipe shim ~/.vmaf-shim)"
`

// exitFFmpegSignal is FFmpeg's exit code after a signal.
const exitFFmpegSignal = 255

// ffmpegArgs returns FFmpeg's command line, if the process has been given one.
func ffmpegArgs(all []string) (args []string, ok bool) {
	if len(all) > 1 && all[1] == "ffmpeg" && !standin.CalledFFmpeg(all[0]) {
		return all[2:], !slices.Equal(all[2:], []string{"--help"})
	}
	return all[1:], standin.CalledFFmpeg(all[0])
}

// standIn is the whole process under the name ffmpeg, and returns its exit code.
func standIn(args []string) int {
	ctx := context.Background()
	job, err := standin.Take(args)
	if job != nil {
		ctx = prepareProcess()
		s := &settings{}
		if err = s.parseShimFlags(os.Getenv(standin.FlagsVariable)); err == nil {
			err = job.Run(ctx, &session, s.Options)
		}
	}
	if exit := standin.Exit(0); errors.As(err, &exit) {
		return int(exit)
	}
	code := exitCode(ctx, err, os.Stderr)
	if code > exitSignal {
		return exitFFmpegSignal
	}
	return code
}

func (s *settings) parseShimFlags(text string) error {
	pairing := pflag.NewFlagSet("Which frames", pflag.ContinueOnError)
	for _, name := range []string{"offset", "shortest"} {
		pairing.AddFlag(s.groupsTitled("Which frames")[0].flags.Lookup(name))
	}
	args, err := shlex.Split(text)
	if err == nil {
		args, err = s.parse(args, append(s.groupsTitled("Hardware"), flagGroup{flags: pairing}))
	}
	if err == nil && len(args) > 0 {
		err = fmt.Errorf("%q is no flag", args[0])
	}
	if err != nil {
		return fault.Usage("%s: %w", standin.FlagsVariable, err)
	}
	return nil
}

// explainFFmpeg gets only --help; main gives any other arguments to standIn.
func explainFFmpeg(_ context.Context, _ []string, stdout, _ io.Writer) error {
	_, err := fmt.Fprint(stdout, ffmpegIntroduction)
	return err
}

func shim(_ context.Context, args []string, stdout, _ io.Writer) error {
	s := &settings{}
	groups := s.groupsTitled("Other")
	folders, err := s.parse(args, groups)
	if err != nil || s.answer(stdout, shimIntroduction, groups) {
		return err
	} else if len(folders) != 1 {
		return fault.Usage("shim takes one folder, as in: vmaf-pipe shim ~/.vmaf-shim")
	}
	line, err := standin.Install(folders[0])
	if err == nil {
		_, err = fmt.Fprintln(stdout, line)
	}
	return err
}
