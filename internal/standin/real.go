package standin

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/ffmpeg"
	"github.com/vmaf-pipe/vmaf-pipe/internal/standin/cmdline"
)

// handOn runs the real FFmpeg in place of this process.
func handOn(args []string) error {
	path, err := ffmpeg.Find()
	if err != nil {
		return fmt.Errorf("vmaf-pipe does not score this command, so %w", err)
	}
	return replaceProcess(path, args)
}

// exitOf turns the end of a real FFmpeg into an Exit, if it has had the chance to say what went wrong.
func exitOf(err error) error {
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) && exit.Exited() {
		return Exit(exit.ExitCode())
	} else if err != nil {
		return fault.Environment(fmt.Errorf("ffmpeg: %w", err))
	}
	return nil
}

// ask runs the real FFmpeg for what it prints.
func ask(args ...string) (stdout, stderr string, _ error) {
	path, err := ffmpeg.Find()
	if err != nil {
		return "", "", err
	}
	var out, errOut bytes.Buffer
	cmd := exec.Command(path, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = ffmpeg.Environment(path), &out, &errOut
	err = exitOf(cmd.Run())
	return out.String(), errOut.String(), err
}

// filterRow finds a filter in the output of -filters: its flags, its name with the space after it, and its pads.
func filterRow(name string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)^ (\S+) (` + name + ` +)(\S+->\S+ +).*?(\r?\n)`)
}

// realHas reports whether there is a real FFmpeg with all of some filters.
func realHas(filters []string) bool {
	list, _, _ := ask("-hide_banner", "-filters")
	return !slices.ContainsFunc(filters, func(name string) bool { return !filterRow(name).MatchString(list) })
}

func realHasOption(filter, option string) bool {
	help, _, _ := ask("-hide_banner", "-h", "filter="+filter)
	return strings.Contains(help, " "+option+" ")
}

// isProbe reports whether a command is one by which programs and people find out whether FFmpeg has libvmaf.
func isProbe(line cmdline.Line) bool {
	query, _ := line.Query()
	return len(line.Args) == 0 || slices.Contains([]string{"h", "?", "help", "-help", "version", "buildconf", "filters"}, query.Name)
}

// answerProbe prints the real FFmpeg's answer, with our filters added.
func answerProbe(line cmdline.Line) error {
	query, _ := line.Query()
	stdout, stderr, err := ask(line.Args...)
	stdout, stderr = withLibvmaf(stdout), withLibvmaf(stderr)
	if query.Name == "filters" {
		stdout = withOurFilters(stdout)
	} else if name, ok := strings.CutPrefix(query.Value, "filter="); ok && slices.Contains(meterKinds, name) {
		if unknown := regexp.MustCompile(`Unknown filter '` + name + `'\.\r?\n`); unknown.MatchString(stdout + stderr) {
			stdout, stderr = filterHelp(name)+unknown.ReplaceAllString(stdout, ""), unknown.ReplaceAllString(stderr, "")
		}
	}
	_, _ = os.Stderr.WriteString(stderr) // FFmpeg ignores failures of its log too
	_, _ = os.Stdout.WriteString(stdout)
	return err
}

// withLibvmaf adds --enable-libvmaf to each configuration, whether that is one line or, as for -buildconf, a line for each flag.
func withLibvmaf(text string) string {
	const flag = "--enable-libvmaf"
	if strings.Contains(text, flag) {
		return text
	}
	text = regexp.MustCompile(`(?m)^ *configuration: [^\r\n]*`).ReplaceAllString(text, "$0 "+flag)
	return regexp.MustCompile(`(?m)^ *configuration:(\r?\n)`).ReplaceAllString(text, "$0    "+flag+"$1")
}

var descriptions = map[string]string{
	libvmaf:     "Score two videos with VMAF (vmaf-pipe).",
	libvmafCUDA: "Score two videos with VMAF (vmaf-pipe).",
	xpsnr:       "Score two videos with XPSNR (vmaf-pipe).",
}

// withOurFilters adds the rows that a list lacks, before that of psnr and in its columns.
func withOurFilters(list string) string {
	at := filterRow("psnr").FindStringSubmatchIndex(list)
	if at == nil {
		return list
	}
	part := func(n int) string { return list[at[2*n]:at[2*n+1]] }
	rows := ""
	for _, name := range meterKinds {
		if !filterRow(name).MatchString(list) {
			rows += fmt.Sprintf(" %s %-*s%s%s%s", strings.Repeat(".", len(part(1))), len(part(2)), name, part(3), descriptions[name], part(4))
		}
	}
	return list[:at[0]] + rows + list[at[0]:]
}

func filterHelp(name string) string {
	options := libvmafOptions
	if name == xpsnr {
		options = []string{"stats_file"}
	}
	text := fmt.Sprintf("Filter %s\n  %s\n%[1]s AVOptions:\n", name, descriptions[name])
	for _, option := range slices.Concat(options, syncOptions) {
		text += fmt.Sprintf("   %-17s <string>     ..FV.......\n", option)
	}
	return text + "\n"
}
