package run

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/report"
	"github.com/vmaf-pipe/vmaf-pipe/report/table"
)

// outputs are the files that describe all of a call's renditions. They must be discarded, even once they are written.
type outputs struct{ page, table *output }

// output is a file that is written at the end, but started at once, so that a bad path costs no work.
type output struct {
	kind, path string
	*report.Destination
}

func createOutputs(ctx context.Context, page, table string) (o outputs, err error) {
	if o.page, err = createOutput(ctx, "page", page); err == nil {
		o.table, err = createOutput(ctx, "table", table)
	}
	return o, err
}

// createOutput returns nil for an empty path.
func createOutput(ctx context.Context, kind, path string) (_ *output, err error) {
	if path == "" {
		return nil, nil
	}
	o := &output{kind: kind, path: path}
	if o.Destination, err = report.NewDestination(ctx, path, nil); err != nil {
		return nil, o.blame(err)
	}
	return o, nil
}

func (o *output) blame(err error) error {
	return fmt.Errorf("cannot write the %s %w", o.kind, fault.Named(o.path, err))
}

// fill writes the file and puts it in place.
func (o *output) fill(write func(io.Writer) error) error {
	w := bufio.NewWriterSize(o, 1<<16)
	err := cmp.Or(write(w), w.Flush())
	if err == nil {
		err = o.Commit()
	}
	if err != nil {
		return o.blame(err)
	}
	return nil
}

func (o outputs) discard() {
	for _, file := range []*output{o.page, o.table} {
		if file != nil {
			file.Discard()
		}
	}
}

func (o outputs) writeTable(results []report.Result) error {
	return o.writeRows(table.RowsOf(results))
}

func (o outputs) writeRows(rows []table.Row) error {
	if o.table == nil {
		return nil
	}
	return o.table.fill(func(w io.Writer) error { return table.New(rows).Write(w, table.FormatOf(o.table.path)) })
}
