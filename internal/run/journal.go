package run

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/plan"
	"github.com/vmaf-pipe/vmaf-pipe/report/table"
)

// journal is a file with a line for each pair of a batch that has been scored. A nil journal remembers nothing.
type journal struct {
	file     *os.File
	settings string
	done     map[string]entry // by earlier batches
}

type entry struct {
	// Key sums up all that Row depends on, and Logs how its logs were left.
	Key  string    `json:"key"`
	Logs string    `json:"logs"`
	Row  table.Row `json:"row"`
}

const entryStart = `{"key":`

func openJournal(path string, c *Call, request *plan.Request) (_ *journal, err error) {
	if path == "" {
		return nil, nil
	}
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot use the journal %w", fault.Named(path, err))
		}
	}()
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	} else if start := string(data[:min(len(data), len(entryStart))]); !strings.HasPrefix(entryStart, start) {
		return nil, fault.Usage("it holds something else")
	}
	j := &journal{settings: settingsOf(c, request), done: map[string]entry{}}
	for line := range bytes.Lines(data) {
		var e entry
		if json.Unmarshal(line, &e) == nil { // a kill may have cut a line short
			j.done[e.Key] = e
		}
	}
	_ = os.MkdirAll(filepath.Dir(path), 0o777) // opening the file says what is wrong
	if j.file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666); err == nil && len(data) > 0 && data[len(data)-1] != '\n' {
		_, _ = j.file.WriteString("\n") // the next write fails too
	}
	return j, err
}

// settingsOf describes all that a score depends on, but for the videos.
func settingsOf(c *Call, request *plan.Request) string {
	all := []any{c.Version, request.Features(), c.NoPrediction, fmt.Sprint(c.Rules), c.Strict, c.Frames, c.Scale, c.BitDepth, c.AsStored, c.Color, c.DefaultModel, request.Auto}
	for _, m := range request.Models {
		all = append(all, m.Name, m.Digest)
	}
	for _, in := range c.inputs() {
		all = append(all, in.Skip, in.Stream, in.Filter, in.NoFilmGrain, in.Raw)
	}
	text, _ := json.Marshal(all) // strings and whole numbers cannot fail
	return string(text)
}

// stamp changes when a file does.
func stamp(path string) string {
	stat, err := os.Stat(path)
	if err != nil {
		return "none"
	}
	return fmt.Sprint(stat.Size(), stat.ModTime().UnixNano())
}

func digest(parts ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// key identifies a call. It is "" if a video could change unseen, as one of many files does, and the call must then be run.
func (j *journal) key(ctx context.Context, c *Call) string {
	if j == nil {
		return ""
	}
	parts := []any{j.settings, c.Renditions[0].Group}
	for _, in := range c.inputs() {
		if !in.Rereadable() {
			return ""
		}
		contents, err := decode.Fingerprint(ctx, in.Name)
		if err != nil || !decode.IsOneFile(contents) {
			return ""
		}
		parts = append(parts, in.Title, contents, stamp(in.Name))
	}
	return digest(parts...)
}

func logsOf(c *Call) string {
	var parts []any
	for _, l := range c.Renditions[0].Logs {
		parts = append(parts, l.Path, l.Format, fmt.Sprint(l.Precision), stamp(l.Path))
	}
	return digest(parts...)
}

// find returns the row of a call that was done, if its logs are still as it left them.
func (j *journal) find(key string, c *Call) (_ table.Row, ok bool) {
	if key == "" {
		return table.Row{}, false
	}
	e, ok := j.done[key]
	return e.Row, ok && e.Logs == logsOf(c)
}

// add remembers a call's row, unless it has failed. Any goroutine may call it.
func (j *journal) add(key string, c *Call, row table.Row) error {
	if key == "" || row.Result == table.Failed {
		return nil
	}
	for _, value := range slices.AppendSeq(slices.Collect(maps.Values(row.Values)), maps.Values(row.GateValues)) {
		if math.IsNaN(float64(value - value)) {
			return nil // JSON would not give it back
		}
	}
	line, _ := json.Marshal(entry{key, logsOf(c), row}) // strings and numbers cannot fail
	if _, err := j.file.Write(append(line, '\n')); err != nil {
		return fmt.Errorf("cannot write the journal %w", fault.Named(j.file.Name(), err))
	}
	return nil
}

func (j *journal) close() {
	if j != nil {
		_ = j.file.Close() // what is lost of it is only done again
	}
}
