package cmdline

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var clockTime = regexp.MustCompile(`^(?:(?:(\d+):)?(\d+):)?(\d+(?:\.\d*)?)(s|ms|us)?$`)

// Duration reads a time that is not negative, such as 90, 1.5s, 200ms or 1:30:00.
func Duration(text string) (d time.Duration, ok bool) {
	m := clockTime.FindStringSubmatch(text)
	if m == nil {
		return 0, false
	}
	unit := m[4]
	if unit == "" {
		unit = "s"
	}
	d, err := time.ParseDuration("0" + m[1] + "h0" + m[2] + "m" + m[3] + unit)
	return d, err == nil
}

// Rate reads a frame rate such as 25, 23.976 or 30000/1001.
func Rate(text string) (rate float64, ok bool) {
	over, under, found := strings.Cut(strings.Replace(text, ":", "/", 1), "/")
	if !found {
		under = "1"
	}
	a, errA := strconv.ParseFloat(over, 64)
	b, errB := strconv.ParseFloat(under, 64)
	rate = a / b
	return rate, errA == nil && errB == nil && rate > 0 && !math.IsInf(rate, 0)
}

// The levels of FFmpeg's log.
const (
	Error   = 16
	Warning = 24
	Info    = 32
)

var levels = map[string]int{"quiet": -8, "panic": 0, "fatal": 8, "error": Error, "warning": Warning, "info": Info, "verbose": 40, "debug": 48, "trace": 56}

// LogLevel is the level that -v or -loglevel sets, after any flags such as "repeat+".
func (l Line) LogLevel() int {
	value, _ := l.Global.Last("v", "loglevel")
	if n, err := strconv.Atoi(value); err == nil {
		return n
	}
	value = value[strings.LastIndex(value, "+")+1:]
	if n, err := strconv.Atoi(value); err == nil {
		return n
	} else if level, named := levels[value]; named {
		return level
	}
	return Info
}
