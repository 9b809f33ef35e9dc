package graph

import (
	"reflect"
	"testing"
)

var examples = map[string][]Filter{
	"libvmaf": {{Name: "libvmaf"}},
	" [0:v] scale=1:2 , null@x [a] ;\n[a][1:v]psnr; ": {
		{Name: "scale", Args: "1:2", Inputs: []string{"0:v"}, Chained: true},
		{Name: "null@x", Outputs: []string{"a"}},
		{Name: "psnr", Inputs: []string{"a", "1:v"}},
	},
	`select='lt(n\,5)',a=b\,c\\:d\ `: {{Name: "select", Args: `lt(n\,5)`, Chained: true}, {Name: "a", Args: `b,c\:d `}},
	`sws_flags=lanczos;a='[;]'\'`:    {{Name: "a", Args: "[;]'"}},
}

func TestParse(t *testing.T) {
	for text, want := range examples {
		if g, err := Parse(text); err != nil || !reflect.DeepEqual(g.Filters, want) {
			t.Errorf("%q: got %+v and %v, want %+v", text, g.Filters, err, want)
		}
	}
	for _, text := range []string{"", ";", "[a", "[]a", "[a]", "a,,b", "a[b]c", "a=b]", "sws_flags=x"} {
		if g, err := Parse(text); err == nil {
			t.Errorf("%q gives %+v", text, g)
		}
	}
}

func TestEachLevelRemovesItsEscaping(t *testing.T) {
	g, err := Parse(`libvmaf=C\\:/log:json:model='path=C\\\:/m.json\:name=a b'`)
	if err != nil {
		t.Fatal(err)
	}
	options, _ := g.Filters[0].Options("log_path", "log_fmt")
	if want := []Option{{"log_path", "C:/log"}, {"log_fmt", "json"}, {"model", `path=C\:/m.json:name=a b`}}; !reflect.DeepEqual(options, want) {
		t.Fatalf("got %q", options)
	}
	if model, _ := Dictionary(options[2].Value); !reflect.DeepEqual(model, []Option{{"path", "C:/m.json"}, {"name", "a b"}}) {
		t.Errorf("got %q", model)
	}
	if _, err := (Filter{Args: "a=1:2"}).Options("a", "b"); err == nil {
		t.Error("a value without its key is taken after one with it")
	}
}

func TestSourcesTakeLabelsFirst(t *testing.T) {
	g, _ := Parse("[0]split=3[a],[1:v][a]hstack=4")
	want := []Source{{Filter: -1, Stream: "1:v"}, {Output: 0}, {Output: 1}, {Output: 2}}
	if got := g.Sources(1); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

// A graph that is read must be written so that it reads back the same.
func FuzzParse(f *testing.F) {
	for text := range examples {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		g, err := Parse(text)
		if err != nil {
			return
		}
		if again, err := Parse(g.String()); err != nil || !reflect.DeepEqual(again, g) {
			t.Errorf("%q is written as %q, which gives %+v and %v", text, g, again, err)
		}
		for i, filter := range g.Filters {
			g.Sources(i)
			options, _ := filter.Options("first")
			for _, o := range options {
				_, _ = Dictionary(o.Value)
			}
		}
	})
}
