package pairs

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func describe(pairs iter.Seq2[Pair, error]) string {
	var lines []string
	for p, err := range pairs {
		if err != nil {
			lines = append(lines, err.Error())
		} else {
			lines = append(lines, filepath.ToSlash(fmt.Sprintf("%s>%s>%s", p.Reference, p.Distorted, p.Group)))
		}
	}
	return strings.Join(lines, "\n")
}

func TestListsAsPeopleSaveThem(t *testing.T) {
	const clean = "reference,distorted,group\né.mov,\"a, b.mp4\",x\nc.mov,d.mp4,\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, list := range map[string]string{
		"clean": clean, "a BOM": "\ufeff" + clean, "UTF-16": utf16, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR": strings.ReplaceAll(clean, "\n", "\r"), "no last newline": strings.TrimSpace(clean), "blank rows": "\n" + clean + ",,\n\n",
		"semicolons":     "sep=;\nReference;Distorted;Group\né.mov;a, b.mp4;x\nc.mov;d.mp4;\n",
		"tabs and notes": "Encodes\ngroup\tnote\t distorted \treference\nx\t\ta, b.mp4\té.mov\n\tslow\td.mp4\tc.mov\n",
		"NDJSON":         `{"reference":"é.mov","distorted":"a, b.mp4","group":"x"}` + "\n\n" + `{"reference":"c.mov","distorted":"d.mp4"}`,
	} {
		if got := describe(Read(strings.NewReader(list), "list", "in")); got != "in/é.mov>in/a, b.mp4>x\nin/c.mov>in/d.mp4>" {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestABadLineIsNamedAndTheOthersFollow(t *testing.T) {
	for line, want := range map[string]string{
		"a.mov,a, b.mp4": "needs quotes", "a.mov": "lacks", "\xe9.mov,a.mp4": "not UTF-8", `a"b.mov,a.mp4`: "quoted",
	} {
		got := describe(Read(strings.NewReader("reference,distorted\n"+line+"\nc.mov,d.mp4\n"), "list", "."))
		if !strings.HasPrefix(got, "list, line 2: ") || !strings.Contains(got, want) || !strings.HasSuffix(got, "\nc.mov>d.mp4>") {
			t.Errorf("%q: %s", line, got)
		}
	}
	if got := describe(Read(strings.NewReader("a.mov,a.mp4\n"), "list", ".")); !strings.Contains(got, "headings") {
		t.Errorf("without headings: %s", got)
	}
}

func TestFoldersAreMatchedByName(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range strings.Fields("r/a.mov r/a_2.mov r/b.mov r/b.y4m r/c.mov r/notes.txt d/a.mp4 d/a_2_720p.mp4 d/ab.mp4 d/b.mp4 d/x265/a-low.mkv d/.a.mp4") {
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil || os.WriteFile(name, nil, 0o666) != nil {
			t.Fatal(name, err)
		}
	}
	pairs, err := Match("r", "d")
	if err != nil {
		t.Fatal(err)
	}
	const want = `r/a.mov>d/a.mp4>
r/a_2.mov>d/a_2_720p.mp4>
d/ab.mp4 has no reference of its name in r
d/b.mp4 may be an encode of r/b.mov or of r/b.y4m
r/a.mov>d/x265/a-low.mkv>x265
r/c.mov has no encode of its name in d`
	if got := filepath.ToSlash(describe(pairs)); got != want {
		t.Errorf("got\n%s", got)
	}
}
