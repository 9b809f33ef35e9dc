package main

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

// assign gives the inputs their roles and the renditions their logs. rest is what was no flag.
func (s *settings) assign(rest []string, stdout io.Writer) ([]vmafpipe.Rendition, error) {
	if len(rest) > 0 {
		return nil, fault.Usage("%q is neither a command nor a flag%s; inputs follow -i", rest[0], suggestCommand(rest[0]))
	}
	if s.Reference.Path == "" && len(s.inputs) > 0 {
		s.Reference.Path, s.inputs = s.inputs[0], s.inputs[1:]
	}
	paths := slices.Concat(s.distortedPaths, s.inputs)
	if s.Reference.Path == "" || len(paths) == 0 {
		return nil, fault.Usage("two inputs are needed, as in: vmaf-pipe -i ref.mp4 -i dis.mp4; see --help")
	}
	if err := s.assignRaw(); err != nil {
		return nil, err
	}
	if s.Shard.Count > 0 {
		s.format = cmp.Or(s.format, "json")
	}
	if len(paths) > 1 && s.logsToStdout() && s.format != "ndjson" {
		return nil, fault.Usage("of a ladder's logs, only --ndjson can share standard output; -o FILE gives each rendition a file")
	}

	renditions, inputs := make([]vmafpipe.Rendition, len(paths)), []*vmafpipe.Input{&s.Reference}
	for i, name := range logNames(s.output, paths) {
		r := &renditions[i]
		r.Distorted, inputs = s.distorted, append(inputs, &r.Distorted)
		r.Distorted.Path = paths[i]
		var err error
		if r.Logs, err = s.logs(name, stdout); err != nil {
			return nil, err
		}
	}
	if !s.passthrough {
		return renditions, nil
	}
	switch i := slices.IndexFunc(inputs, func(in *vmafpipe.Input) bool { return in.Path == "-" }); {
	case i < 0:
		return nil, fault.Usage("--passthrough copies standard input, so an input must be -")
	case s.logsToStdout() || isStdout(s.HTML):
		return nil, fault.Usage("--passthrough takes standard output, so a log or a page needs a file: -o FILE, --html FILE")
	default:
		inputs[i].Passthrough = stdout
	}
	return renditions, nil
}

func (s *settings) assignRaw() error {
	switch raw := s.raw; {
	case raw == vmafpipe.Format{}:
	case raw.Width == 0 || raw.Height == 0 || raw.Chroma == "" || raw.BitDepth == 0:
		return fault.Usage("raw video needs all of -w, -h, -p and -b")
	case raw.BitDepth < 8 || raw.BitDepth > 16:
		return fault.Usage("--bitdepth is %d, but must be from 8 to 16", raw.BitDepth)
	default:
		s.Reference.Raw, s.distorted.Raw = &raw, &raw
	}
	return nil
}

// logNames returns each rendition's log. Its name takes the place of {name} or, in a ladder, goes before the extension.
func logNames(output string, paths []string) (logs []string) {
	const mark = "{name}"
	if len(paths) > 1 && output != "" && !isStdout(output) && !decode.IsPipe(output) && !strings.Contains(output, mark) {
		extension := filepath.Ext(output)
		output = strings.TrimSuffix(output, extension) + "." + mark + extension
	}
	names, uses := make([]string, len(paths)), map[string]int{}
	for i, p := range paths {
		if decode.IsURL(p) {
			p, _, _ = strings.Cut(p, "?")
		}
		base := path.Base(filepath.ToSlash(p))
		if names[i] = strings.TrimSuffix(base, path.Ext(base)); p == "-" {
			names[i] = "stdin"
		}
		uses[strings.ToLower(names[i])]++
	}
	for i, name := range names {
		// Numbering all keeps the new names apart too.
		if len(uses) < len(names) {
			name = fmt.Sprintf("%d-%s", i+1, name)
		}
		logs = append(logs, strings.ReplaceAll(output, mark, name))
	}
	return logs
}

// logs returns the log that the flags ask for, if any, at a path.
func (s *settings) logs(path string, stdout io.Writer) ([]vmafpipe.Log, error) {
	log := vmafpipe.Log{Path: path, Format: s.format}
	switch digits, err := strconv.Atoi(s.precision); {
	case s.precision == "":
	case s.precision == "max":
		log.Precision = vmafpipe.MaxPrecision
	case err != nil || digits < 0 || digits > 17:
		return nil, fault.Usage("--precision is %q, but must be from 0 to 17, or max", s.precision)
	case digits == 0:
		log.Precision = vmafpipe.NoDecimals
	default:
		log.Precision = vmafpipe.Precision(digits)
	}
	if s.logsToStdout() {
		log.Writer = stdout
	}
	if !s.logged() {
		return nil, nil
	}
	return []vmafpipe.Log{log}, nil
}

func isStdout(path string) bool {
	return path == "-" || slices.Contains([]string{"/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"}, filepath.Clean(path))
}

func (s *settings) logged() bool { return s.output != "" || s.format == "ndjson" }

func (s *settings) logsToStdout() bool { return isStdout(s.output) || s.output == "" && s.logged() }

func (s *settings) stdoutCarriesData() bool {
	return s.passthrough || s.logsToStdout() || isStdout(s.HTML)
}
