package vmafpipe

import (
	"cmp"
	"context"
	"io"
	"iter"
	"os"
	"path/filepath"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pairs"
	"github.com/vmaf-pipe/vmaf-pipe/internal/run"
	"github.com/vmaf-pipe/vmaf-pipe/report"
)

type (
	// Pair is one of a batch.
	Pair = pairs.Pair
	// Progress tells of a row of a batch.
	Progress = run.Progress
)

// Batch is many pairs. They come from one of List, Reader, Folders and Pairs.
type Batch struct {
	// List is the path of a CSV or NDJSON file with the columns reference, distorted and, if wanted, group.
	List string
	// Reader gives such a list, whose pairs are scored as they come. A batch that is stopped may leave one Read pending.
	Reader io.Reader
	// Folders hold the references and the distorted videos, which are matched by name.
	Folders [2]string
	// Pairs are scored as they come.
	Pairs iter.Seq[Pair]

	// Jobs is the most pairs that are scored at once; 0 chooses.
	Jobs int
	// Memory bounds the bytes that they are estimated to need together, by default 4 GiB or half the machine's. A pair that needs more runs alone.
	Memory int64
	// Journal, if not empty, is the path of a file that remembers what is done. A batch with the same one
	// skips each pair whose files, options and logs have not changed.
	Journal string
	// OnRow is told of each row as its pair ends, one call at a time.
	OnRow func(Progress)
}

// ScoreBatch scores many pairs with the same options, several at once. The options' inputs have no
// Path, and say only how the videos are read. Each log's Path gets the distorted video's name, as in a ladder.
// HTML is one page for the whole batch.
//
// A pair that fails stops no other, and has a row with its error. The error is ErrInput if every pair that
// failed would do so again, and ErrGate if nothing but gates failed.
func (s *Session) ScoreBatch(ctx context.Context, options Options, batch Batch) (Table, error) {
	call, err := options.batchCall(batch)
	if err != nil {
		return Table{}, err
	}
	given := run.Batch{List: batch.List, Journal: batch.Journal, Jobs: batch.Jobs, Memory: batch.Memory, OnRow: batch.OnRow}
	if given.Pairs, given.Count, err = batch.pairs(); err != nil {
		return Table{}, err
	}
	return s.shared.ScoreBatch(ctx, call, given)
}

func (o Options) batchCall(b Batch) (call run.Call, err error) {
	sources := 0
	for _, given := range []bool{b.List != "", b.Reader != nil, b.Folders != [2]string{}, b.Pairs != nil} {
		if given {
			sources++
		}
	}
	switch {
	case sources != 1 || o.Reference.given() || o.Distorted.given():
		return call, fault.Usage("a batch takes its pairs from one list or from two folders, as in: vmaf-pipe batch pairs.csv")
	case o.Shard != Shard{} || o.OnStart != nil || o.OnFrames != nil:
		return call, fault.Usage("a batch has a table, a page and logs, but no shards, and no OnStart or OnFrames")
	case b.Jobs < 0 || b.Jobs > 256 || b.Memory < 0:
		return call, fault.Usage("--jobs must be from 1 to 256, and --memory above 0")
	}
	o.Reference.Path, o.Distorted.Path = "reference", "distorted"
	call, err = o.call([]Rendition{o.rendition()})
	for _, log := range call.Renditions[0].Logs {
		if log.Streams() {
			err = cmp.Or(err, fault.Usage("each pair of a batch needs a log file of its own, as in -o 'logs/%s.json'", report.NameMark))
		}
	}
	call.Reference.Name = ""
	return call, err
}

// pairs returns their number too, unless they come one by one.
func (b Batch) pairs() (all iter.Seq2[Pair, error], count int, err error) {
	switch {
	case b.Pairs != nil:
		return func(yield func(Pair, error) bool) { b.Pairs(func(p Pair) bool { return yield(p, nil) }) }, 0, nil
	case b.Reader != nil:
		return pairs.Read(b.Reader, "the list", "."), 0, nil
	case b.List == "":
		return pairs.Gather(pairs.Match(b.Folders[0], b.Folders[1]))
	}
	file, err := os.Open(b.List)
	if err != nil {
		return nil, 0, fault.InFile(b.List, err)
	}
	defer file.Close()
	return pairs.Gather(pairs.Read(file, b.List, filepath.Dir(b.List)), nil)
}
