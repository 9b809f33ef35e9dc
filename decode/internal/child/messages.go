package child

import (
	"bufio"
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"
)

// FFmpeg's threads log in pieces that interleave. A piece in the middle of another's line
// gets no tag for its level, but keeps its colour, which text from a file cannot imitate.
// So colours tell the messages apart. These are their ANSI codes.
const (
	plainText   = "0"
	verboseText = "0;32"
	warningText = "0;33"
	errorText   = "1;31"
	fatalText   = "4;31"
	filterName  = "1;32"
)

// speaker is the piece that names who speaks.
var speaker = regexp.MustCompile(`^\[\S+ @ \w+\] $`)

// usualColour translates the codes of FFmpeg for Windows, which has one green for a filter's name and for verbose text.
func usualColour(colour, text string) string {
	switch colour {
	case "0;312":
		return errorText
	case "0;314":
		return warningText
	case "0;310":
		if speaker.MatchString(text) {
			return filterName
		}
		return verboseText
	}
	return colour
}

// inColour returns the environment in which FFmpeg logs in those colours.
func inColour(environment []string) []string {
	return append(slices.DeleteFunc(environment, func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return name == "TERM" || name == "NO_COLOR" || strings.HasPrefix(name, "AV_LOG_FORCE_")
	}), "AV_LOG_FORCE_COLOR=1")
}

// messages yields a log's coloured pieces as they come, and its plain text in whole lines without them.
func messages(stderr io.Reader) iter.Seq2[string, string] {
	return func(yield func(colour, text string) bool) {
		colour, line := plainText, ""
		for lines := bufio.NewReader(stderr); ; {
			text, err := lines.ReadString('\n')
			for text != "" {
				piece, rest, changes := strings.Cut(text, "\x1b[")
				if colour == plainText {
					if line, piece = line+piece, ""; strings.HasSuffix(line, "\n") {
						line, piece = "", line
					}
				}
				if piece != "" && !yield(usualColour(colour, piece), piece) {
					return
				}
				if text = rest; changes {
					colour, text, _ = strings.Cut(rest, "m")
				}
			}
			if err != nil {
				return
			}
		}
	}
}
