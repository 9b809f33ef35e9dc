package encode

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"
)

// complaints keeps the end of a log.
type complaints struct {
	copy io.Writer
	tail []byte
}

func (c *complaints) Write(data []byte) (int, error) {
	const kept = 16 << 10
	if c.tail = append(c.tail, data...); len(c.tail) > 2*kept {
		c.tail = append(c.tail[:0], c.tail[len(c.tail)-kept:]...)
	}
	if c.copy != nil {
		_, _ = c.copy.Write(data) // a log that is lost must not cost the encode
	}
	return len(data), nil
}

var (
	// Some encoders talk whatever the log level, and each of FFmpeg's threads tells that it stops.
	chatter = regexp.MustCompile(`^(x265 \[info\]|Svt\[info\]|encoded \d+ frames|$)|Task finished with error|Terminating thread with`)
	address = regexp.MustCompile(` @ (0x)?[0-9a-f]+\]`)
	// FFmpeg may exit with 0 after these.
	unfinished = regexp.MustCompile(`(?m)^Error (writing trailer|closing file)|Slave muxer #0 failed`)
)

// explain adds FFmpeg's last words to the way it ended, in the user's names.
func (c *complaints) explain(err error, names *strings.Replacer) error {
	if err == nil && !unfinished.Match(c.tail) {
		return nil
	} else if err == nil {
		err = errors.New("the file is unfinished")
	}
	var lines []string
	for line := range strings.Lines(names.Replace(string(c.tail))) {
		if line = strings.TrimSpace(line); !chatter.MatchString(line) {
			lines = append(lines, "\n  "+strings.Map(printable, address.ReplaceAllString(line, "]")))
		}
	}
	const shown = 12
	return fmt.Errorf("ffmpeg failed (%w)%s", err, strings.Join(lines[max(len(lines)-shown, 0):], ""))
}

// blames reports whether FFmpeg could not open an input, in the words of version 6.1 and later or of those before.
func (c *complaints) blames(url string) bool {
	text := "\n" + string(c.tail)
	return strings.Contains(text, "Error opening input file "+url+".\n") || strings.Contains(text, "\n"+url+": ")
}

func printable(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}
