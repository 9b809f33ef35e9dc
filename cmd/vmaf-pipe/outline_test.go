package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

func printed(t *testing.T, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	if code := run(t.Context(), args, &stdout, &stderr); code != 0 {
		t.Fatalf("%v exits with %d: %s", args, code, &stderr)
	}
	return stdout.String()
}

// This fails if the help's layout changes so that flags or commands are no longer found in it.
func TestTheOutlineHasEveryFlagAndCommand(t *testing.T) {
	scoring, others := outline(t.Context())
	for _, group := range new(settings).groups() {
		group.flags.VisitAll(func(f *pflag.Flag) {
			found := slices.ContainsFunc(scoring.flags, func(o flagOutline) bool {
				return o.long == f.Name && o.short == f.Shorthand && (o.value == "") == (f.NoOptDefVal != "")
			})
			if !found && !f.Hidden {
				t.Errorf("--%s is missing", f.Name)
			}
		})
	}
	for _, c := range others {
		if c.about == "" {
			t.Errorf("the help does not list the command %s", c.name)
		}
		listed := regexp.MustCompile(`(?m)^ +(-\w, )?--\w`).FindAllString(strings.Join(c.help, "\n"), -1)
		if len(listed) != len(c.flags) {
			t.Errorf("%s lists %d flags, of which %d were found", c.name, len(listed), len(c.flags))
		}
	}
}

func TestTheManPageAndCompletionsNameEveryFlag(t *testing.T) {
	scoring, others := outline(t.Context())
	page, zsh, fish := printed(t, "man"), printed(t, "completion", "zsh"), printed(t, "completion", "fish")
	for _, c := range append(others, scoring) {
		for _, f := range c.flags {
			if !strings.Contains(page, roff("--"+f.long)+`\fR`) || !strings.Contains(page, roff(f.about)) ||
				!strings.Contains(zsh, "'*--"+f.long) || !strings.Contains(fish, " -l "+f.long+" ") {
				t.Errorf("--%s of %q is missing somewhere", f.long, c.name)
			}
		}
	}
}

func TestHelpTextStaysTextInTheManPage(t *testing.T) {
	var page strings.Builder
	writeRoff(&page, []string{`.so a\fB`, "'b", "      --c N   .d"})
	if want := "\\&.so a\\efB\n\\&\\(aqb\n.TP\n\\fB\\-\\-c\\fR \\fIN\\fR\n\\&.d\n"; page.String() != want {
		t.Errorf("got %q, want %q", page.String(), want)
	}
}

func TestBashCompletes(t *testing.T) {
	script := printed(t, "completion", "bash")
	for line, want := range map[string]string{
		"dev":                 "devices",
		"-i a.mp4 --backe":    "--backend",
		"-i a.mp4 dev":        "",
		"--backend c":         "cpu cuda",
		"--backend = v":       "vulkan",
		"-m 4k-n":             "4k-neg",
		"--feature float_ss":  "float_ssim",
		"-i re":               "FILES",
		"--frame_cnt 1":       "",
		"bench --ti":          "--time",
		"completion z":        "zsh",
		"--backend $(false)*": "",
	} {
		const call = `compopt() { printf FILES; }; COMP_WORDS=(vmaf-pipe "$@") COMP_CWORD=$#; _vmaf_pipe; printf %s "${COMPREPLY[*]}"`
		got, err := exec.Command("bash", append([]string{"-c", script + call, "bash"}, strings.Fields(line)...)...).CombinedOutput()
		if err != nil || string(got) != want {
			t.Errorf("%s: got %q and %v, want %q", line, got, err, want)
		}
	}
}

func TestTheVersionNamesItsParts(t *testing.T) {
	program := filepath.Join(t.TempDir(), "ffmpeg")
	t.Setenv("VMAF_FFMPEG", program)
	for _, c := range [][2]string{
		{"", "no program found"},
		{"echo ffmpeg version 7.7.7 Copyright", "program 7.7.7 at " + program},
		{"echo hello", "names no version"},
		{"exit 1", "-version failed"},
	} {
		if c[0] != "" {
			testkit.Must(t, os.WriteFile(program, []byte("#!/bin/sh\n"+c[0]), 0o777))
		}
		got := printed(t, "--version")
		for _, want := range []string{c[1], runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH, "Back ends  cpu"} {
			if !strings.Contains(got, want) {
				t.Errorf("%q lacks %q", got, want)
			}
		}
	}
}
