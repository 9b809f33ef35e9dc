package main

import (
	"cmp"
	"io"
	"slices"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

// given is an input on the command line.
type given struct {
	path, group string
	distorted   bool // by its flag; the role of -i depends on its place
}

// chosenStream is a --dis-stream that came after so many inputs.
type chosenStream struct {
	stream *int
	after  int
}

func (s *settings) addInput(distorted bool) func(string) error {
	return func(path string) error {
		s.inputs = append(s.inputs, given{path, s.group, distorted})
		return nil
	}
}

func (s *settings) addStream(text string) error {
	stream, err := parseStream(text)
	s.streams = append(s.streams, chosenStream{stream, len(s.inputs)})
	return err
}

// takeReference makes the first -i the reference, unless -r has named one. What is left in inputs is distorted.
func (s *settings) takeReference() {
	i := slices.IndexFunc(s.inputs, func(in given) bool { return !in.distorted })
	if s.Reference.Path != "" || i < 0 {
		return
	}
	s.Reference.Path = s.inputs[i].path
	s.inputs = slices.Delete(s.inputs, i, i+1)
	for k := range s.streams {
		if s.streams[k].after > i {
			s.streams[k].after--
		}
	}
}

// streamsOf returns the stream of each of n distorted videos. One --dis-stream before or after them all
// applies to all. One for each applies in order. Otherwise each belongs to the input that it follows.
func (s *settings) streamsOf(n int) ([]*int, error) {
	streams := make([]*int, n)
	for i, chosen := range s.streams {
		switch {
		case len(s.streams) == 1 && (chosen.after == 0 || chosen.after == n):
			return slices.Repeat([]*int{chosen.stream}, n), nil
		case len(s.streams) == n:
			streams[i] = chosen.stream
		case chosen.after == 0 || streams[chosen.after-1] != nil:
			return nil, fault.Usage("there are %d --dis-stream for %d distorted videos; put each after its own input", len(s.streams), n)
		default:
			streams[chosen.after-1] = chosen.stream
		}
	}
	return streams, nil
}

// assign gives the inputs their roles and the renditions their logs. rest is what was no flag.
func (s *settings) assign(rest []string, stdout io.Writer) ([]vmafpipe.Rendition, error) {
	if len(rest) > 0 {
		return nil, fault.Usage("%q is neither a command nor a flag%s; inputs follow -i", rest[0], suggestCommand(rest[0]))
	}
	s.takeReference()
	// With one video, the library says whether the features can do without a second.
	renditions := make([]vmafpipe.Rendition, max(len(s.inputs), 1))
	streams, err := s.streamsOf(len(renditions))
	if err = cmp.Or(err, s.assignRaw()); err != nil {
		return nil, err
	}
	inputs, names := []*vmafpipe.Input{&s.Reference}, slices.Repeat([]string{s.Reference.Path}, len(renditions))
	for i, in := range s.inputs {
		r := &renditions[i]
		r.Distorted, r.Group, names[i], inputs = s.distorted, in.group, in.path, append(inputs, &r.Distorted)
		r.Distorted.Path, r.Distorted.Stream = in.path, streams[i]
	}
	logs, err := s.logs(names, stdout)
	if err != nil {
		return nil, err
	}
	for i := range renditions {
		renditions[i].Logs = logs[i]
	}
	if !s.passthrough {
		return renditions, nil
	}
	i := slices.IndexFunc(inputs, func(in *vmafpipe.Input) bool { return in.Path == "-" })
	if i < 0 {
		return nil, fault.Usage("--passthrough copies standard input, so an input must be -")
	}
	inputs[i].Passthrough = stdout
	return renditions, nil
}

func (s *settings) assignRaw() error {
	switch raw := s.raw; {
	case raw == vmafpipe.Format{}:
	case raw.Width == 0 || raw.Height == 0 || raw.Chroma == "" || raw.BitDepth == 0:
		return fault.Usage("raw video needs all of -w, -h, -p and -b")
	case raw.BitDepth < 8 || raw.BitDepth > 16:
		return fault.Usage("--bitdepth is %d, but must be from 8 to 16", raw.BitDepth)
	default:
		s.Reference.Raw, s.distorted.Raw = &raw, &raw
	}
	return nil
}

// assignOne gives the options the logs of one distorted video, and all else that is known of it but its path.
func (s *settings) assignOne(name string, stdout io.Writer) error {
	streams, streamErr := s.streamsOf(1)
	logs, logErr := s.logs([]string{name}, stdout)
	if err := cmp.Or(s.assignRaw(), streamErr, logErr); err != nil {
		return err
	}
	s.Distorted, s.Logs = s.distorted, logs[0]
	s.Distorted.Stream = streams[0]
	return nil
}
