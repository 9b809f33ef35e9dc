package model

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
)

func smallModel(t testing.TB, name string) []byte {
	data, err := os.ReadFile(filepath.Join("..", "..", "testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestStore(t *testing.T) {
	data := smallModel(t, "small.json")
	p := Published{Version: "small", Folder: "nested", SHA256: fmt.Sprintf("%x", sha256.Sum256(data))}
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		switch r.URL.Path {
		case "/good/nested/small.json":
			_, _ = w.Write(data)
		case "/changed/nested/small.json":
			_, _ = w.Write(append(data[:len(data):len(data)], ' '))
		default:
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	mustGet := func(s Store, wantRequests int32) {
		t.Helper()
		got, err := s.Get(t.Context(), p)
		if n := requests.Swap(0); err != nil || !bytes.Equal(got, data) || n != wantRequests {
			t.Errorf("%d bytes in %d requests, and %v", len(got), n, err)
		}
	}

	cache := filepath.Join(t.TempDir(), "cache")
	s := Store{Folders: []string{cache}, Cache: cache}
	for url, cause := range map[string]string{server.URL + "/changed": "wrong checksum", server.URL + "/gone": "404", "": "downloads are off"} {
		s.URL = url
		if _, err := s.Get(t.Context(), p); err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), "VMAF_MODEL_PATH") {
			t.Errorf("%s: got %v", url, err)
		}
	}
	if _, err := os.Stat(cache); err == nil {
		t.Error("a failed download reached the cache")
	}
	requests.Store(0)

	s.URL = server.URL + "/good"
	mustGet(s, 1)
	mustGet(s, 0)
	if err := os.WriteFile(filepath.Join(cache, "small.json"), data[:99], 0o666); err != nil {
		t.Fatal(err)
	}
	mustGet(s, 1) // the damaged copy is replaced
	mustGet(s, 0)
	mustGet(Store{URL: s.URL, Cache: filepath.Join(cache, "small.json", "not a folder")}, 1)
	mustGet(Store{URL: s.URL, Bundled: fstest.MapFS{"small.json": {Data: data}}}, 0)
}

func predictOnes(m *Model) float64 {
	values := make([]float64, len(m.Features))
	for i := range values {
		values[i] = 1
	}
	return m.Finish(m.Raw(values))
}

func TestFilesSavedOnWindows(t *testing.T) {
	data := smallModel(t, "small.json")
	saved := "\xef\xbb\xbf" + strings.NewReplacer("\n", "\r\n", `\n`, `\r\n`).Replace(string(data))
	want, errWant := Parse(data)
	got, errGot := Parse([]byte(saved))
	if errWant != nil || errGot != nil || predictOnes(got) != predictOnes(want) {
		t.Errorf("%v, %v", errWant, errGot)
	}
}

func TestBrokenFilesAreRefused(t *testing.T) {
	for old, edit := range map[string][2]string{
		`"model_dict"`:            {`"other"`, "no model_dict"},
		"total_sv 4":              {"total_sv 5", "4 support vectors"},
		" 4:":                     {" 5:", "one of the 4 features"},
		"gamma ":                  {"other ", "lacks gamma"},
		"gamma 0.":                {"gamma -0.", "above 0"},
		"rho ":                    {"other ", "lacks rho"},
		"svm_type":                {"other", "lacks svm_type"},
		"kernel_type ":            {"other ", "lacks kernel_type"},
		" rbf":                    {" sigmoid", "lacks coef0"},
		`"norm_type"`:             {`"other"`, "lacks norm_type"},
		`"score_clip": [`:         {`"score_clip": [100, 0], "other": [`, "the lower first"},
		`"intercepts": [`:         {`"intercepts": [null, `, "holds null"},
		`"slopes": [`:             {`"slopes": [1, `, "one for each feature"},
		`"feature_opts_dicts": [`: {`"feature_opts_dicts": [{}, `, "an entry for each"},
		"gamma 0.2":               {"gamma x", "not a number"},
		"kernel_type rbf":         {"kernel_type precomputed", "not supported"},
		`"slopes"`:                {`"other"`, "slopes and intercepts"},
		"     60,":                {"     160,", "knots"},
		`"score_clip"`:            {`"chroma_correction_parameter": 1, "score_clip"`, "speed_chroma"},
	} {
		_, err := Parse(bytes.Replace(smallModel(t, "small.json"), []byte(old), []byte(edit[0]), 1))
		if err == nil || !strings.Contains(err.Error(), edit[1]) {
			t.Errorf("%s: got %v", edit[0], err)
		}
	}
	if _, err := Parse(bytes.Replace(smallModel(t, "small_bootstrap.json"), []byte(`"1"`), []byte(`"x"`), 1)); err == nil {
		t.Error("a collection with a gap was read")
	}
	if _, err := readLimited(bytes.NewReader(make([]byte, MaxSize+1))); err == nil {
		t.Error("a file past the limit was read")
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range []string{"small.json", "small_chroma.json", "small_bootstrap.json"} {
		f.Add(bytes.Join(bytes.Fields(smallModel(f, name)), []byte(" ")))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := Parse(data)
		if err != nil {
			return
		}
		m.EnableTransform()
		var raw []float64
		for _, member := range m.Members() {
			score := predictOnes(member)
			if member.clip != nil && score > member.clip[1] {
				t.Errorf("%v is past the clip %v", score, member.clip)
			}
			raw = append(raw, score)
		}
		if len(raw) > 1 {
			m.Interval(raw[1:])
		}
	})
}
