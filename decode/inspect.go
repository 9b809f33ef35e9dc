package decode

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/yuv"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/input"
	"github.com/vmaf-pipe/vmaf-pipe/internal/osfile"
)

// Fingerprint identifies a file, a URL, a playlist or an image sequence by samples of its contents, wherever it lies.
func Fingerprint(ctx context.Context, name string) (string, error) {
	return input.Fingerprint(ctx, name)
}

// Variants lists the renditions of an HLS master playlist or a DASH manifest. For any other input it returns nil.
// It reads neither a pipe nor a URL with a video's extension, and leaves a missing file for Open to report.
func Variants(ctx context.Context, name string) ([]Variant, error) {
	if IsPipe(name) || IsURL(name) && (!input.IsHTTP(name) || videoSuffix.MatchString(Redact(name))) {
		return nil, nil
	}
	file, err := input.Open(ctx, name)
	if err != nil {
		if IsURL(name) { // asking again would double the wait
			return nil, cmp.Or(context.Cause(ctx), fault.InFile(name, err))
		}
		return nil, nil
	}
	defer file.Close()
	if !file.IsPlaylist() {
		return nil, nil
	}
	variants, err := file.Variants(name)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), fault.InFile(name, err))
	}
	return variants, nil
}

// textSignatures are the starts of videos and playlists that may pass for text.
var textSignatures = []string{yuv.Signature, "#EXTM3U", "\xef\xbb\xbf#EXTM3U", "ffconcat"}

// IsVideo reports whether a regular file holds a video, or a segment, a playlist or a picture of one.
// Raw and encrypted video have no signature, so any file that is not text counts: no log is such a file.
func IsVideo(path string) bool {
	if stat, err := osfile.Stat(path); err != nil || !stat.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 4096)) // what was read is judged
	isControl := func(b byte) bool { return b < ' ' && !strings.ContainsRune("\t\n\r\f\x1b", rune(b)) }
	return len(start) > 0 && videoSuffix.MatchString(path) || slices.ContainsFunc(start, isControl) || bytes.Contains(start, []byte("<MPD ")) ||
		slices.ContainsFunc(textSignatures, func(s string) bool { return bytes.HasPrefix(start, []byte(s)) })
}

// HasVideoExtension reports whether a name ends as those of video files do. A playlist's does not.
func HasVideoExtension(name string) bool { return videoSuffix.MatchString(name) }

// IsOneFile reports whether a fingerprint is that of a single file, and not of a playlist or an image sequence.
func IsOneFile(fingerprint string) bool {
	return fingerprint != "" && unicode.IsDigit(rune(fingerprint[0]))
}
