package shard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/osfile"
	"github.com/vmaf-pipe/vmaf-pipe/report"
)

// File is a shard's log, without its frames.
type File struct {
	Path    string
	Version string // of the program
	FPS     float64
	Run     report.Run
	Part
}

// entry is a frame of a log or, with Run, what follows the frames.
type entry struct {
	Index    *int `json:"frameNum"`
	RefIndex int  `json:"refFrame"`
	DisIndex int  `json:"disFrame"`
	Time     float64
	Exact    []byte

	Version string
	FPS     float64
	Run     json.RawMessage `json:"vmaf_pipe"`
}

func (e *entry) frame() report.Frame {
	at := time.Duration(math.Round(e.Time*1e6)) * time.Microsecond
	return report.Frame{Index: *e.Index, RefIndex: e.RefIndex, DisIndex: e.DisIndex, Time: at, Values: report.Unpack(e.Exact)}
}

// scan reads a JSON or NDJSON log without holding its frames, and returns the rest.
func scan(ctx context.Context, path string, yield func(report.Frame) error) (*entry, error) {
	if stat, err := osfile.Stat(path); err == nil && !stat.Mode().IsRegular() {
		return nil, fault.InFile(path, errors.New("a part is read twice, and so must be a file"))
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.InFile(path, err)
	}
	defer file.Close()
	var stop error
	take := func(e *entry) error {
		if stop = context.Cause(ctx); stop == nil && e.Index != nil {
			stop = yield(e.frame())
		}
		return stop
	}
	d := json.NewDecoder(file)
	e, err := firstObject(d, take)
	for err == nil && e.Index != nil { // a line of NDJSON
		if err = take(e); err == nil {
			e = &entry{}
			err = d.Decode(e)
		}
	}
	switch {
	case stop != nil:
		return nil, stop
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("it is truncated")
	case err != nil:
		err = fmt.Errorf("it is not a log that --shard wrote with --json or --ndjson: %w", err)
	case d.More():
		err = errors.New("it holds more than one log")
	default:
		return e, nil
	}
	return nil, fault.InFile(path, err)
}

// firstObject passes on the members of the list "frames" one at a time, and returns the rest.
func firstObject(d *json.Decoder, take func(*entry) error) (*entry, error) {
	expect := func(want json.Delim) error {
		token, err := d.Token()
		if err == nil && token != want {
			err = fmt.Errorf("%v is missing", want)
		}
		return err
	}
	members, err := map[string]json.RawMessage{}, expect('{')
	for err == nil && d.More() {
		var key json.Token
		if key, err = d.Token(); err != nil {
			break
		} else if key != "frames" {
			var value json.RawMessage
			err = d.Decode(&value)
			members[fmt.Sprint(key)] = value
			continue
		}
		for err = expect('['); err == nil && d.More(); {
			var e entry
			if err = d.Decode(&e); err == nil {
				err = take(&e)
			}
		}
		if err == nil {
			err = expect(']')
		}
	}
	if err == nil {
		err = expect('}')
	}
	if err != nil {
		return nil, err
	}
	rest, _ := json.Marshal(members) // it has just been read
	e := &entry{}
	return e, json.Unmarshal(rest, e)
}

// Open reads a log through, and checks it as far as it can be alone.
func Open(ctx context.Context, path string) (*File, error) {
	var sum uint32
	e, err := scan(ctx, path, func(f report.Frame) error {
		sum = addToChecksum(sum, f)
		return nil
	})
	if err != nil {
		return nil, err
	}
	f := &File{Path: path, Version: e.Version, FPS: e.FPS}
	if err := f.parse(e.Run, sum); err != nil {
		return nil, fault.InFile(path, err)
	}
	return f, nil
}

func (f *File) parse(run json.RawMessage, checksum uint32) error {
	// The versions come first, since a later one may have changed all else.
	var versions struct {
		Log   int `json:"format_version"`
		Shard *struct {
			Version int `json:"format_version"`
		}
	}
	_ = json.Unmarshal(run, &versions) // a fault shows below
	switch {
	case versions.Shard == nil:
		return errors.New("it is not a shard's log: it was made without --shard")
	case versions.Log != report.FormatVersion || versions.Shard.Version != FormatVersion:
		return fmt.Errorf("its log and shard format versions are %d and %d, and this vmaf-pipe reads %d and %d",
			versions.Log, versions.Shard.Version, report.FormatVersion, FormatVersion)
	}
	f.Run.Shard = &f.Part
	if err := json.Unmarshal(run, &f.Run); err != nil {
		return fmt.Errorf("it is damaged: %w", err)
	}
	f.Run.Shard = nil
	switch {
	case !f.Run.Complete:
		return fmt.Errorf("part %v did not complete: %s", &f.Part, fault.Name(f.Run.Error))
	case checksum != f.Checksum:
		return errors.New("it is damaged: its frames are not those that were written")
	case f.RecordChecksum != nil && *f.RecordChecksum != f.recordChecksum():
		return errors.New("it is damaged: its summands or sightings are not those that were written")
	case !f.plausible():
		return errors.New("it is damaged: its description of the part is impossible")
	}
	return nil
}

func (p *Part) plausible() bool {
	for _, f := range []Format{p.Format, p.Inputs[0].Format, p.Inputs[1].Format} {
		if f.Frame().Check() != nil {
			return false
		}
	}
	keys := map[string]bool{}
	for _, key := range p.Keys {
		keys[key] = true
	}
	for _, m := range p.Models {
		if m.Key == "" || !keys[m.Key] {
			return false
		}
	}
	return p.Index >= 1 && p.Index <= p.Count && p.First >= 0 && p.Pairs >= 0 && p.Subsample >= 1 && len(keys) == len(p.Keys) &&
		p.Precision >= report.MaxPrecision && p.Precision <= 17 &&
		(p.Index == p.Count) == (p.End < 0) && (p.End < 0 || p.Pairs <= p.End-p.First)
}

// Frames reads the log's frames.
func (f *File) Frames(ctx context.Context, yield func(report.Frame) error) error {
	damaged := fault.InFile(f.Path, errors.New("it is damaged, or changed while it was read"))
	var sum uint32
	next, end := (f.First+f.Subsample-1)/f.Subsample*f.Subsample, f.First+f.Pairs
	_, err := scan(ctx, f.Path, func(frame report.Frame) error {
		if frame.Index != next || next >= end || len(frame.Values) != len(f.Keys) {
			return damaged
		}
		sum, next = addToChecksum(sum, frame), next+f.Subsample
		return yield(frame)
	})
	if err == nil && (next < end || sum != f.Checksum) {
		return damaged
	}
	return err
}
