package report

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
)

// NameMark stands in a log's path for the name of its distorted video.
const NameMark = "{name}"

// IsStdout reports whether a path means standard output.
func IsStdout(path string) bool {
	return path == "-" || slices.Contains([]string{"/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"}, filepath.ToSlash(filepath.Clean(path)))
}

// FormatNamed returns the one of Formats that a path has as its extension, or "".
func FormatNamed(path string) string {
	if format := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")); slices.Contains(Formats, format) {
		return format
	}
	return ""
}

// Marked returns a log's path with NameMark before its extension, unless it has one or is a stream.
func Marked(log string) string {
	if log == "" || IsStdout(log) || decode.IsPipe(log) || strings.Contains(log, NameMark) {
		return log
	}
	extension := filepath.Ext(log)
	return strings.TrimSuffix(log, extension) + "." + NameMark + extension
}

// Stem is a video's name without its folder and extension.
func Stem(name string) string {
	if name == "-" {
		return "stdin"
	}
	base := path.Base(filepath.ToSlash(decode.Redact(name)))
	return strings.TrimSuffix(base, path.Ext(base))
}

// LogNames returns the log of each distorted video. Its name takes the place of NameMark or, in a ladder, goes before the extension.
func LogNames(log string, videos []string) (logs []string) {
	if len(videos) > 1 {
		log = Marked(log)
	}
	stems := map[string]bool{}
	for _, video := range videos {
		stems[strings.ToLower(Stem(video))] = true
	}
	for i, video := range videos {
		name := Stem(video)
		// Numbering all keeps the new names apart too.
		if len(stems) < len(videos) {
			name = fmt.Sprintf("%d-%s", i+1, name)
		}
		logs = append(logs, strings.ReplaceAll(log, NameMark, name))
	}
	return logs
}
