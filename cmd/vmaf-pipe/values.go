package main

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
)

var clockSyntax = regexp.MustCompile(`^(-?)(?:(?:(\d{1,6}):)?(\d{1,6}):)?(\d{1,9}(?:\.\d+)?)$`)

// parsePosition reads a number of frames, such as 500f, or a time: in seconds or as a clock shows it, as FFmpeg takes it, or with units.
func parsePosition(text string) (p vmafpipe.Position, err error) {
	if frames, ok := strings.CutSuffix(text, "f"); ok {
		p.Frames, err = strconv.Atoi(frames)
	} else if m := clockSyntax.FindStringSubmatch(text); m != nil {
		p.Time, err = time.ParseDuration(m[1] + "0" + m[2] + "h0" + m[3] + "m" + m[4] + "s")
	} else {
		p.Time, err = time.ParseDuration(text)
	}
	if err != nil {
		return p, errors.New("it must be a time such as 90s, 1m30s or 1:30.5, or a number of frames such as 500f")
	}
	return p, nil
}

func setPosition(p *vmafpipe.Position) func(string) error {
	return func(text string) (err error) {
		*p, err = parsePosition(text)
		return err
	}
}

func (s *settings) setSamples(text string) (err error) {
	count, length, _ := strings.Cut(text, "x")
	s.Samples, _ = strconv.Atoi(count)
	if s.Duration, err = parsePosition(length); err != nil || s.Samples < 1 {
		return errors.New("it must be a number of excerpts and their length, such as 8x5s")
	}
	return nil
}

func (s *settings) setOffset(text string) error {
	if s.Offset, s.OffsetTime, s.AutoOffset = nil, 0, text == "auto"; s.AutoOffset {
		return nil
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "f"
	}
	p, err := parsePosition(text)
	if s.OffsetTime = p.Time; p.Time == 0 {
		s.Offset = &p.Frames
	}
	if err != nil {
		return errors.New("it must be a whole number of frames, a time such as 1.5s or 1:30, or auto")
	}
	return nil
}

func (s *settings) setScale(text string) error {
	width, height, _ := strings.Cut(text, "x")
	s.Scale.Width, _ = strconv.Atoi(width)
	s.Scale.Height, _ = strconv.Atoi(height)
	if s.Scale.Width < 1 || s.Scale.Height < 1 {
		return errors.New("it must be a size such as 1920x1080")
	}
	return nil
}

func parseStream(text string) (*int, error) {
	stream, err := strconv.Atoi(text)
	if err != nil {
		return nil, errors.New("it must be a whole number")
	}
	return &stream, nil
}

func (s *settings) setShard(text string) error {
	index, count, _ := strings.Cut(text, "/")
	s.Shard.Index, _ = strconv.Atoi(index)
	s.Shard.Count, _ = strconv.Atoi(count)
	if s.Shard.Index < 1 || s.Shard.Index > s.Shard.Count {
		return errors.New("it must be K/N with K from 1 to N, such as 2/8")
	}
	return nil
}

var sizeSyntax = regexp.MustCompile(`^(\d{1,12}(?:\.\d+)?) ?(?:([KMGT])I?)?B?$`)

func setSize(bytes *int64) func(string) error {
	return func(text string) error {
		if m := sizeSyntax.FindStringSubmatch(strings.ToUpper(text)); m != nil {
			size, _ := strconv.ParseFloat(m[1], 64)
			if size = math.Ldexp(size, 10*slices.Index([]string{"", "K", "M", "G", "T"}, m[2])); size >= 1 {
				*bytes = int64(min(size, 1<<60))
				return nil
			}
		}
		return errors.New("it must be a size above 0, such as 512M or 8G")
	}
}
