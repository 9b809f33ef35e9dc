package encode

import (
	"path/filepath"
	"slices"
	"strings"
)

// option is one of the user's options. -c:v has the name "c" and the key "c:v".
type option struct{ name, key, value string }

// arguments is a reading of the user's arguments. FFmpeg gets them as they were given.
type arguments struct {
	options []option
	// strays are the words that belong to no option: other outputs, or the sign of a misreading.
	strays []string
}

// switches are FFmpeg's options that take no value. Most also have a form with "no" before it.
var switches = strings.Fields(`y n an vn sn dn shortest stdin stats hide_banner report benchmark benchmark_all
	bitexact copyts start_at_zero xerror re accurate_seek autorotate autoscale copyinkf ignore_unknown copy_unknown
	debug_ts dump hex vstats psnr force_fps fix_sub_duration auto_conversion_filters find_stream_info recast_media`)

func parseArguments(words []string) (a arguments) {
	for i := 0; i < len(words); i++ {
		key, isOption := strings.CutPrefix(words[i], "-")
		if !isOption || key == "" {
			a.strays = append(a.strays, words[i])
			continue
		}
		o := option{key: key}
		o.name, _, _ = strings.Cut(key, ":")
		if !slices.Contains(switches, o.name) && !slices.Contains(switches, strings.TrimPrefix(o.name, "no")) {
			if i++; i == len(words) {
				a.strays = append(a.strays, words[i-1])
				break
			}
			o.value = words[i]
		}
		a.options = append(a.options, o)
	}
	return a
}

func (a arguments) values(name string) (values []string) {
	for _, o := range a.options {
		if o.name == name {
			values = append(values, o.value)
		}
	}
	return values
}

func (a arguments) has(names ...string) bool {
	return slices.ContainsFunc(a.options, func(o option) bool { return slices.Contains(names, o.name) })
}

// The muxers, by what can be done with their output.
var (
	// growing ones can be read while they are written.
	growing = []string{"matroska", "webm", "mpegts", "nut", "ivf", "flv"}
	// indexedAtEnd ones cannot, but have a fragmented form.
	indexedAtEnd = []string{"mp4", "mov", "ipod"}
	// packaged ones write a playlist and its segments.
	packaged   = []string{"hls", "dash"}
	notOneFile = []string{"segment", "ssegment", "stream_segment", "tee", "null"}

	muxerOf = map[string]string{
		".mkv": "matroska", ".webm": "webm", ".ts": "mpegts", ".m2ts": "mpegts", ".mts": "mpegts", ".nut": "nut", ".ivf": "ivf",
		".flv": "flv", ".mp4": "mp4", ".mov": "mov", ".m4v": "ipod", ".m3u8": "hls", ".mpd": "dash",
	}
)

// format is the output's muxer, or "" if it is none of those above.
func (a arguments) format(output string) string {
	for _, o := range slices.Backward(a.options) {
		if o.name == "i" { // what comes before describes that input
			break
		} else if o.name == "f" {
			return o.value
		}
	}
	return muxerOf[strings.ToLower(filepath.Ext(output))]
}
