package report

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/report/pool"
)

func render(t *testing.T, format string, precision int, keys []string, run Run) string {
	t.Helper()
	var text bytes.Buffer
	l, err := Create(t.Context(), Target{Writer: &text, Format: format, Precision: precision})
	if err != nil {
		t.Fatal(err)
	}
	l.Begin(Header{Version: "v", Info: Info{Format: frame.Format{Width: 64, Height: 48}, Keys: keys}})
	frames := []Frame{{0, 3, 0, 0, []float64{93.1234567, 2e-7}}, {2, 5, 2, 80 * time.Millisecond, []float64{100, math.Inf(1)}}}
	footer := Footer{12.345, []pool.Pooled{{Min: 1, Max: 2, Mean: 3, HarmonicMean: 4}, {Min: 5, Max: 6, Mean: 7, HarmonicMean: 8}}, []extractors.Aggregate{{Key: "apsnr_y", Value: 9}}, run}
	if l.Write(frames) != nil || l.Close(footer) != nil {
		t.Fatal("the log failed")
	}
	return text.String()
}

func TestFormatsAreLibvmafs(t *testing.T) {
	for format, parts := range map[string][]string{
		"csv": {"Frame,a,b,\n0,93.123457,0.0000002000000000,\n2,100.000000,inf,\n"},
		"sub": {"{0}{1}frame: 0|a: 93.123457|b: 0.0000002000000000|\n{2}{3}frame: 2|a: 100.000000|b: inf|\n"},
		"xml": {
			"<VMAF version=\"v\">\n  <params qualityWidth=\"64\" qualityHeight=\"48\" />\n", `<fyi fps="12.35" />`,
			`    <frame frameNum="0" a="93.123457" b="0.0000002000000000" ><source refFrame="3" disFrame="0" time="0.000000" /></frame>`, `<aggregate_metrics apsnr_y="9.000000" />`,
			`    <metric name="b" min="5.000000" max="6.000000" mean="7.000000" harmonic_mean="8.000000" />`,
		},
		"json": {
			"    {\n      \"frameNum\": 2,\n      \"metrics\": {\n        \"a\": 100.000000,\n        \"b\": null\n      },", `"fps": 12.35`,
			"\"pooled_metrics\": {\n    \"a\": {\n      \"min\": 1.000000,", "\"aggregate_metrics\": {\n    \"apsnr_y\": 9.000000\n  }",
		},
		"ndjson": {`{"frameNum": 2,"metrics": {"a": 100.000000,"b": null},"refFrame": 5,"disFrame": 2,"time": 0.080000}` + "\n{\"version\""},
	} {
		text := render(t, format, LibvmafPrecision, []string{"a", "b"}, Run{Complete: true})
		for _, part := range parts {
			if !strings.Contains(text, part) {
				t.Errorf("the %s log lacks\n%s\nin\n%s", format, part, text)
			}
		}
	}
}

func TestPrecision(t *testing.T) {
	for precision, want := range map[int]string{MaxPrecision: "0,93.1234567,2e-07,", 2: "0,93.12,0.00,", 0: "0,93,0,"} {
		if text := render(t, "csv", precision, []string{"a", "b"}, Run{}); !strings.Contains(text, want) {
			t.Errorf("precision %d gives %s", precision, text)
		}
	}
}

func TestUsersTextStaysTextAndIncompleteLogsSaySo(t *testing.T) {
	const nasty = "=1+1,\"<b a='&'>|{\n"
	keys, run := []string{nasty, "frameNum"}, Run{FormatVersion: FormatVersion, Error: nasty, Reference: Input{Path: nasty}, Notices: []Notice{{"note", nasty}}}

	var fromJSON struct {
		Frames []struct{ Metrics map[string]*float64 }
		Run    Run `json:"vmaf_pipe"`
	}
	err := json.Unmarshal([]byte(render(t, "json", 6, keys, run)), &fromJSON)
	if err != nil || fromJSON.Frames[0].Metrics[nasty] == nil || fromJSON.Run.Reference.Path != nasty || fromJSON.Run.FormatVersion != 1 {
		t.Errorf("JSON gives %+v, %v", fromJSON, err)
	}
	for line := range strings.Lines(render(t, "ndjson", 6, keys, run)) {
		if !json.Valid([]byte(line)) {
			t.Errorf("NDJSON has the line %q", line)
		}
	}
	var fromXML struct {
		Metrics []struct {
			Name string `xml:"name,attr"`
		} `xml:"pooled_metrics>metric"`
		Run Run `xml:"vmaf_pipe"`
	}
	text := render(t, "xml", 6, keys, run)
	err = xml.Unmarshal([]byte(text), &fromXML)
	if err != nil || fromXML.Metrics[0].Name != nasty || fromXML.Run.Notices[0].Text != nasty ||
		!strings.Contains(text, `complete="false"`) || strings.Count(text, `frameNum="`) != 2 {
		t.Errorf("XML gives %+v, %v", fromXML, err)
	}
	rows, err := csv.NewReader(strings.NewReader(render(t, "csv", 6, keys, run))).ReadAll()
	if err != nil || rows[0][1] != "'"+nasty || rows[3][0] != "# incomplete" {
		t.Errorf("CSV gives %q, %v", rows, err)
	}
	if text := render(t, "sub", 6, keys, run); strings.Count(text, "\n") != 3 || !strings.HasSuffix(text, "{3}{4}incomplete\n") {
		t.Errorf("the subtitles are %q", text)
	}
}
