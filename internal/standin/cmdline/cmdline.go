// Package cmdline takes a command line of the ffmpeg program apart.
package cmdline

import (
	"fmt"
	"slices"
	"strings"
)

// Line is a command line, without the program's name.
type Line struct {
	Args            []string
	Global          Options
	Inputs, Outputs []File
}

// File is an input or an output, with the options that precede it.
type File struct {
	URL     string
	Options Options
	// At is the place of the URL in Line.Args.
	At int
}

// Option is an option as it was given. A switch has the value "1", or "0" if its name was given with "no".
type Option struct {
	// Name has no dash, and Streams is what follows its first colon.
	Name, Streams, Value string
	// At is the place of the name in Line.Args.
	At int
}

// Options are in the order of the command line.
type Options []Option

// Last returns the value that counts, of an option with some names.
func (options Options) Last(names ...string) (value string, found bool) {
	for _, o := range slices.Backward(options) {
		if slices.Contains(names, o.Name) {
			return o.Value, true
		}
	}
	return "", false
}

// Has reports whether one of some options is given.
func (options Options) Has(names ...string) bool {
	_, found := options.Last(names...)
	return found
}

// These are the options of FFmpeg 5.1 to 8.1. Every other option takes a value and belongs to the next file.
var (
	globalSwitches = strings.Fields(`y n stdin stats hide_banner report benchmark benchmark_all dump hex xerror copyts start_at_zero
		debug_ts ignore_unknown copy_unknown recast_media auto_conversion_filters print_graphs vstats qphist psnr`)
	fileSwitches = strings.Fields(`an vn sn dn re shortest accurate_seek autorotate autoscale bitexact copyinkf find_stream_info
		display_hflip display_vflip force_fps fix_sub_duration fix_sub_duration_heartbeat`)
	globalValues = strings.Fields(`v loglevel progress stats_period filter_complex lavfi filter_complex_script /filter_complex /lavfi
		filter_threads filter_complex_threads vsync max_error_rate max_alloc cpuflags cpucount timelimit abort_on init_hw_device filter_hw_device`)
	// Queries make FFmpeg print something and exit.
	queries = strings.Fields(`h ? help -help version buildconf filters L license formats muxers demuxers devices codecs decoders encoders
		bsfs protocols pix_fmts layouts sample_fmts dispositions colors hwaccels sources sinks`)
)

// Query returns the option that makes FFmpeg print something in place of a run, if there is one. Its value is the argument after it.
func (l Line) Query() (Option, bool) {
	i := slices.IndexFunc(l.Global, func(o Option) bool { return slices.Contains(queries, o.Name) })
	if i < 0 {
		return Option{}, false
	}
	return l.Global[i], true
}

// Parse reads a command line up to its end or its first query. Options that no file follows are left out, as FFmpeg ignores them.
func Parse(args []string) (Line, error) {
	l := Line{Args: args}
	var pending Options
	for i := 0; i < len(args); i++ {
		literal := args[i] == "--" && i+1 < len(args)
		if literal {
			i++
		}
		if literal || len(args[i]) < 2 || args[i][0] != '-' {
			l.Outputs, pending = append(l.Outputs, File{args[i], pending, i}), nil
			continue
		}
		o := Option{Value: "1", At: i}
		o.Name, o.Streams, _ = strings.Cut(args[i][1:], ":")
		if name, negated := strings.CutPrefix(o.Name, "no"); negated && isSwitch(name) {
			o.Name, o.Value = name, "0"
		}
		if slices.Contains(queries, o.Name) {
			o.Value = strings.Join(args[i+1:min(i+2, len(args))], "")
			l.Global = append(l.Global, o)
			break
		}
		if !isSwitch(o.Name) {
			if i++; i == len(args) {
				return l, fmt.Errorf("%s lacks its value", args[i-1])
			}
			o.Value = args[i]
		}
		switch {
		case o.Name == "i":
			l.Inputs, pending = append(l.Inputs, File{o.Value, pending, i}), nil
		case slices.Contains(globalSwitches, o.Name) || slices.Contains(globalValues, o.Name):
			l.Global = append(l.Global, o)
		default:
			pending = append(pending, o)
		}
	}
	return l, nil
}

func isSwitch(name string) bool {
	return slices.Contains(globalSwitches, name) || slices.Contains(fileSwitches, name)
}
