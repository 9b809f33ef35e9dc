package shard

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/report"
)

var released = []string{"../../testdata/shards/v1-1.json", "../../testdata/shards/v1-2.ndjson"}

func TestPartsJoinInAnyOrder(t *testing.T) {
	whole, err := Join(t.Context(), []string{released[1], released[0]})
	if err != nil {
		t.Fatal(err)
	}
	next := 0
	for _, file := range whole.Files {
		if err := file.Frames(t.Context(), func(f report.Frame) error {
			if f.Index != next || len(f.Values) != len(whole.Info().Keys) {
				t.Errorf("frame %d is %v", next, f)
			}
			next += file.Subsample
			return nil
		}); err != nil {
			t.Fatal(err)
		}
	}
	if next == 0 || next < whole.Pairs {
		t.Errorf("the frames end at %d of %d pairs", next, whole.Pairs)
	}
}

func TestPartsOfOtherRunsAreRefused(t *testing.T) {
	for want, change := range map[string]func(*File){
		"different distorted videos": func(f *File) { f.Inputs[1].Fingerprint += "0" },
		"the setting --scale":        func(f *File) { f.Settings["--scale"] = "2x2" },
		"--subsample":                func(f *File) { f.Subsample++ },
		"different metrics":          func(f *File) { f.Keys = f.Keys[1:] },
		"both are part":              func(f *File) { f.Index = 1 },
		"gap or overlap":             func(f *File) { f.First++ },
		"saw different pictures":     func(f *File) { f.Seams[0]++ },
	} {
		whole, err := Join(t.Context(), released)
		if err != nil {
			t.Fatal(err)
		}
		change(whole.Files[1])
		if err := checkSet(whole.Files); !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", want, err)
		}
	}
}

// FuzzJoin wants every file either refused as an input's fault, or read with as many frames as it states.
func FuzzJoin(f *testing.F) {
	for side, path := range released {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data, side == 0)
		f.Add(data[:len(data)/2], side == 0)
	}
	f.Fuzz(func(t *testing.T, data []byte, first bool) {
		path := filepath.Join(t.TempDir(), "part.json")
		if err := os.WriteFile(path, data, 0o666); err != nil {
			t.Fatal(err)
		}
		whole, err := Join(t.Context(), []string{path, map[bool]string{true: released[1], false: released[0]}[first]})
		frames := 0
		for i := 0; err == nil && i < len(whole.Files); i++ {
			err = whole.Files[i].Frames(t.Context(), func(report.Frame) error { frames++; return nil })
		}
		if err != nil && !errors.Is(err, fault.ErrInput) || err == nil && frames != (whole.Pairs-1)/whole.Files[0].Subsample+1 {
			t.Errorf("%d frames, %v", frames, err)
		}
	})
}
