package main

import (
	"io"
	"strconv"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/report"
)

// settleOutputs gives a log without a file its place, and sees that standard output carries one thing at most.
func (s *settings) settleOutputs() error {
	if len(s.outputs) == 0 && s.formatOf(0) == "ndjson" {
		s.outputs = []string{"-"}
	}
	for _, path := range []*string{&s.HTML, &s.Table} {
		if *path == "-" {
			*path = "/dev/stdout"
		}
	}
	switch n := s.onStdout(); {
	case n > 1 && s.passthrough:
		return fault.Usage("--passthrough takes standard output, so a log or a page needs a file: -o FILE, --html FILE")
	case n > 1:
		return fault.Usage("a log, the page and the table cannot share standard output")
	}
	return nil
}

// onStdout counts the outputs that go to standard output, where the summary then does not.
func (s *settings) onStdout() (n int) {
	for _, path := range append([]string{s.HTML, s.Table}, s.outputs...) {
		if report.IsStdout(path) {
			n++
		}
	}
	if s.passthrough {
		n++
	}
	return n
}

// formatOf returns the format that the flags give the i-th log, or "" if its extension is to choose.
// Where each log has a flag, they go together in order. Else the last flag counts, for each log that names no other format.
func (s *settings) formatOf(i int) string {
	named := i < len(s.outputs) && report.FormatNamed(s.outputs[i]) != ""
	switch {
	case len(s.formats) == len(s.outputs) && i < len(s.formats):
		return s.formats[i]
	case len(s.formats) > 0 && (len(s.outputs) < 2 || !named):
		return s.formats[len(s.formats)-1]
	case s.Shard.Count > 0 && !named:
		return "json"
	}
	return ""
}

// logs returns those of each distorted video.
func (s *settings) logs(videos []string, stdout io.Writer) ([][]vmafpipe.Log, error) {
	precision, err := parsePrecision(s.precision)
	if err != nil {
		return nil, err
	}
	logs := make([][]vmafpipe.Log, len(videos))
	for i, output := range s.outputs {
		log := vmafpipe.Log{Format: s.formatOf(i), Precision: precision}
		if report.IsStdout(output) {
			if log.Writer = stdout; len(videos) > 1 && log.Format != "ndjson" {
				return nil, fault.Usage("of a ladder's logs, only --ndjson can share standard output; -o FILE gives each rendition a file")
			}
		}
		for video, path := range report.LogNames(output, videos) {
			log.Path = path
			logs[video] = append(logs[video], log)
		}
	}
	return logs, nil
}

func parsePrecision(text string) (vmafpipe.Precision, error) {
	switch digits, err := strconv.Atoi(text); {
	case text == "":
		return vmafpipe.DefaultPrecision, nil
	case text == "max":
		return vmafpipe.MaxPrecision, nil
	case err != nil || digits < 0 || digits > 17:
		return 0, fault.Usage("--precision is %q, but must be from 0 to 17, or max", text)
	case digits == 0:
		return vmafpipe.NoDecimals, nil
	default:
		return vmafpipe.Precision(digits), nil
	}
}
