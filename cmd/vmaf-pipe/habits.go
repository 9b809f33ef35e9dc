package main

import (
	"regexp"
	"strings"

	"github.com/spf13/pflag"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

// ffmpegOption matches the usual options of FFmpeg's.
var ffmpegOption = regexp.MustCompile(`^-([a-z_]+:[vas](:\d+)?|[av]?codec|crf|qp|cq|preset|tune|pix_fmt|[va]f|[avsd]n|map|movflags|maxrate|minrate|bufsize|` +
	`[\w-]+-params|x264opts|cpu-used|row-mt|rc|bf|g|refs|profile|level|pass|deadline|vframes|vsync|fps_mode|color_\w+|colorspace|ss|to?|f|s|` +
	`lavfi|filter_complex|hide_banner|loglevel|nostdin|nostats)$`)

// ourFlagFor names what does the work of an option of FFmpeg's.
var ourFlagFor = map[string]string{
	"-ss": "--start", "-t": "--duration", "-to": "--duration", "-vf": "--ref-filter and --dis-filter", "-s": "--scale, or -w and -h",
	"-pix_fmt": "-p and -b", "-vframes": "--frame_cnt", "-frames:v": "--frame_cnt", "-map": "--ref-stream and --dis-stream", "-loglevel": "-q",
}

// checkHabits finds a long flag with one dash, and an option of FFmpeg's. Either would be read as a
// short flag with its value, as -html is read as the height "tml", or else as several short flags.
func checkHabits(args []string, flags *pflag.FlagSet) error {
	encodes := flags.Lookup("two-pass") != nil
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		arg := args[i]
		name, _, hasValue := strings.Cut(strings.TrimPrefix(arg, "-"), "=")
		var flag *pflag.Flag
		switch {
		case len(arg) < 2 || arg[0] != '-':
		case arg[1] == '-':
			flag = flags.Lookup(name[1:])
		case encodes && (ffmpegOption.MatchString(arg) || arg == "-c" && i+1 < len(args) && !isNumber(args[i+1])):
			return fault.Usage("%s is an option of FFmpeg's, and those follow --, as in: %s", arg, encodeExample)
		case len(name) > 1 && flags.Lookup(name) != nil:
			return fault.Usage("%s has one dash, and long flags have two (did you mean --%s?)", arg, name)
		case ourFlagFor[arg] != "" && flags.Lookup("input") != nil:
			return fault.Usage("%s is an option of FFmpeg's; here there is %s, and `vmaf-pipe ffmpeg` takes FFmpeg's command line", arg, ourFlagFor[arg])
		case ffmpegOption.MatchString(arg) && flags.Lookup("input") != nil && arg != "-qp": // that is -q -p
			return fault.Usage("%s is an option of FFmpeg's; `vmaf-pipe ffmpeg` takes FFmpeg's command line", arg)
		default:
			// The first short flag that takes a value has the rest of the argument, or else the next.
			for len(name) > 1 && isSwitch(flags.ShorthandLookup(name[:1])) {
				name = name[1:]
			}
			if len(name) == 1 {
				flag = flags.ShorthandLookup(name)
			} else if name != "" && !takesValue(flags.ShorthandLookup(name[:1]), name[1:]) {
				return unknownWord(arg, flags, encodes)
			}
		}
		if flag != nil && !isSwitch(flag) && !hasValue {
			i++
		}
	}
	return nil
}

func unknownWord(arg string, flags *pflag.FlagSet, encodes bool) error {
	advice := "see --help"
	if encodes {
		advice = "options of FFmpeg's follow --, as in: " + encodeExample
	}
	return fault.Usage("there is no flag %s%s; %s", arg, fault.Suggestion(arg, longNames(flags)), advice)
}

func isSwitch(f *pflag.Flag) bool { return f != nil && f.NoOptDefVal != "" }
func isNumber(s string) bool      { return regexp.MustCompile(`^[-+]?\d`).MatchString(s) }

// takesValue reports whether a short flag exists, and can have been meant to get a value.
func takesValue(f *pflag.Flag, value string) bool {
	return f != nil && (isNumber(value) || !strings.Contains(f.Value.Type(), "int") && f.Name != "pixel_format")
}

// nextSpec is where FFmpeg's filter starts another model or feature.
var nextSpec = regexp.MustCompile(`\|(version|path|name)=`)

// splitAtBars parts the models or features that one value lists in FFmpeg's way.
func splitAtBars(values []string) (all []string) {
	for _, value := range values {
		all = append(all, strings.Split(nextSpec.ReplaceAllString(value, "\x00$1="), "\x00")...)
	}
	return all
}

// featuresOf also takes FFmpeg's name=psnr:enable_chroma=false for psnr=enable_chroma=false.
func featuresOf(values []string) []string {
	features := splitAtBars(values)
	for i, feature := range features {
		if rest, found := strings.CutPrefix(feature, "name="); found {
			features[i] = regexp.MustCompile(`^(\w+)\\*:`).ReplaceAllString(rest, "$1=")
		}
	}
	return features
}
