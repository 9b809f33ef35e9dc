package table

import (
	"encoding/csv"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/report/pool"
)

func rowsOf(group string, points ...point) (rows []Row) {
	for _, p := range points {
		rows = append(rows, Row{
			Name: group, Group: group, BitRate: int64(p.rate), Result: Scored, Metrics: []string{"vmaf"}, Values: map[string]pool.Number{"vmaf": pool.Number(p.score)},
		})
	}
	return rows
}

// The values are those of bd_rate in the Python package bjontegaard, with method="pchip".
func TestBDRates(t *testing.T) {
	for _, c := range []struct {
		anchor, other []point
		want          float64
	}{
		{[]point{{234, 55.69}, {501, 58.2}}, []point{{320, 56.52}, {680, 59.75}}, 0.251807},
		{[]point{{310, 56.07}, {650, 74.68}, {940, 86.96}}, []point{{281, 50.31}, {318, 66.9}, {738, 74.88}}, -22.856940},
		{[]point{{207, 55.28}, {433, 80.53}, {787, 84.83}, {1558, 91.83}}, []point{{306, 58.38}, {557, 74.71}, {747, 89.78}, {1656, 90.7}}, 34.123026},
		{[]point{{382, 55.01}, {900, 69.16}, {2054, 73.17}, {3018, 88.85}}, []point{{300, 55.89}, {343, 62.98}, {732, 72.62}, {969, 81.88}, {1951, 89.33}, {3096, 92.26}}, -50.344516},
		{[]point{{333, 58.4}, {526, 76.91}, {899, 81.51}, {1980, 88.47}, {3666, 93.03}, {4836, 94.09}}, []point{{340, 52.32}, {601, 79.61}, {1112, 85.45}, {1612, 90.37}, {3778, 90.59}}, -6.063363},
		{[]point{{389, 55.12}, {493, 76.26}, {673, 89.81}, {1161, 92.17}}, []point{{305, 54.85}, {476, 64.82}, {856, 78.24}, {1623, 84.46}}, 33.287895},
		{[]point{{245, 55.51}, {327, 58.76}, {593, 79.95}, {1369, 80.73}, {3185, 81.9}, {7097, 87.02}, {14764, 89.39}, {21396, 94.51}}, []point{{242, 51.6}, {432, 57.28}, {628, 75.77}, {1062, 80.78}, {1822, 81.43}, {2919, 86.33}, {3924, 87.47}, {8906, 91.43}}, 0.339202},
	} {
		slices.Reverse(c.other)
		got := New(slices.Concat(rowsOf("a", c.anchor...), rowsOf("b", c.other...))).Comparisons[0]
		if got.Percent == nil {
			t.Errorf("%s; want %v", got.Note, c.want)
		} else if math.Abs(*got.Percent-c.want) > 1e-5 {
			t.Errorf("%v, want %v", *got.Percent, c.want)
		}
	}
}

func TestCurvesThatGiveNoNumber(t *testing.T) {
	for want, points := range map[string][]point{
		"do not overlap": {{100, 20}, {200, 30}}, "steadily": {{100, 70}, {200, 65}, {300, 80}}, "fewer than two": {{100, 70}},
	} {
		got := New(slices.Concat(rowsOf("a", point{100, 60}, point{300, 90}), rowsOf("b", points...))).Comparisons[0]
		if got.Percent != nil || !strings.Contains(got.Note, want) {
			t.Errorf("%s: %+v", want, got)
		}
	}
}

func TestTheHullLeavesOutWhatAMixBeats(t *testing.T) {
	var got []bool
	for _, row := range New(rowsOf("", point{100, 50}, point{200, 60}, point{300, 90}, point{400, 85}, point{500, 95})).Rows {
		got = append(got, row.OnHull)
	}
	if !slices.Equal(got, []bool{true, false, true, false, true}) {
		t.Errorf("got %v", got)
	}
}

func TestNamesStayTextInASpreadsheet(t *testing.T) {
	var text strings.Builder
	if err := New([]Row{{Name: "=1+1,\"a\"", Group: "@g", Result: Failed, Error: "-x: it is\nempty"}}).Write(&text, "csv"); err != nil {
		t.Fatal(err)
	}
	lines, err := csv.NewReader(strings.NewReader(text.String())).ReadAll()
	if err != nil || len(lines) != 2 || lines[1][0] != "'=1+1,\"a\"" || lines[1][2] != "'@g" || lines[1][len(lines[1])-1] != "'-x: it is\nempty" {
		t.Errorf("%q, %v", lines, err)
	}
}
