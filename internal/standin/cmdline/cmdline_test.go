package cmdline

import (
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestOptionsGoToTheirFiles(t *testing.T) {
	got, err := Parse(strings.Fields("-r 25 -nostats -an -i - -i -y -c:v:0 x -v repeat+error -f null -- -t -shortest"))
	want := Line{
		Args:    got.Args,
		Global:  Options{{"stats", "", "0", 2}, {"v", "", "repeat+error", 10}},
		Inputs:  []File{{"-", Options{{"r", "", "25", 0}, {"an", "", "1", 3}}, 5}, {"-y", nil, 7}},
		Outputs: []File{{"-t", Options{{"c", "v:0", "x", 8}, {"f", "", "null", 12}}, 15}},
	}
	if err != nil || !reflect.DeepEqual(got, want) || got.LogLevel() != Error {
		t.Errorf("got %+v and %v", got, err)
	}
}

func TestValues(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"90": 90 * time.Second, "1.5s": 1500 * time.Millisecond, "200ms": 200 * time.Millisecond, "1:30.5": 90500 * time.Millisecond,
		"01:00:02": 3602 * time.Second, "-1": 0, "1m": 0, "": 0, "99999999999999999999": 0,
	} {
		if got, ok := Duration(text); got != want || ok != (want != 0) {
			t.Errorf("%q: got %v and %v", text, got, ok)
		}
	}
	for text, want := range map[string]float64{"25": 25, "30000/1001": 30000.0 / 1001, "50:2": 25, "0": 0, "1/0": 0, "nan": 0, "ntsc": 0} {
		if got, ok := Rate(text); ok != (want != 0) || ok && got != want {
			t.Errorf("%q: got %v and %v", text, got, ok)
		}
	}
}
