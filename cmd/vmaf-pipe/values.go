package main

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
)

func (s *settings) setOffset(text string) error {
	if s.Offset, s.AutoOffset = nil, text == "auto"; s.AutoOffset {
		return nil
	}
	offset, err := strconv.Atoi(text)
	if s.Offset = &offset; err != nil {
		return errors.New("it must be a whole number, or auto")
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

func setStream(in *vmafpipe.Input) func(string) error {
	return func(text string) error {
		stream, err := strconv.Atoi(text)
		if in.Stream = &stream; err != nil {
			return errors.New("it must be a whole number")
		}
		return nil
	}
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

func (s *settings) setSpool(text string) error {
	if m := sizeSyntax.FindStringSubmatch(strings.ToUpper(text)); m != nil {
		size, _ := strconv.ParseFloat(m[1], 64)
		if size = math.Ldexp(size, 10*slices.Index([]string{"", "K", "M", "G", "T"}, m[2])); size >= 1 {
			s.Spool = int64(min(size, 1<<60))
			return nil
		}
	}
	return errors.New("it must be a size above 0, such as 512M or 8G")
}
