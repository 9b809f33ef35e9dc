package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/report"
)

const batchIntroduction = `vmaf-pipe batch scores many pairs, several at once.

  vmaf-pipe batch pairs.csv --table scores.csv
  vmaf-pipe batch sources/ encodes/ -o 'logs/{name}.json'

A list is CSV or NDJSON, with the columns reference, distorted and, if wanted,
group; - is standard input. Two folders are matched by their videos' names.
Run again, a batch skips the pairs that are done and have not changed.
`

func batch(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	s, b := &settings{}, vmafpipe.Batch{}
	own := pflag.NewFlagSet("Batch", pflag.ContinueOnError)
	own.SortFlags = false
	own.IntVarP(&b.Jobs, "jobs", "j", 0, "score up to `N` pairs at once")
	own.Func("memory", "start no more pairs than fit into `SIZE` (default 4G, or half the machine's)", setSize(&b.Memory))
	own.StringVar(&b.Journal, "journal", "", "remember what is done in `FILE`, or nowhere if that is empty (default: beside the table)")
	groups := append([]flagGroup{{"Batch", own}}, s.groupsWithout(pipesAndShards, "input", "reference", "distorted", "group")...)
	sources, err := s.parse(args, groups)
	if err != nil || s.answer(stdout, batchIntroduction, groups) {
		return err
	}
	switch {
	case slices.Equal(sources, []string{"-"}):
		b.Reader = os.Stdin
	case len(sources) == 1:
		b.List = sources[0]
	case len(sources) == 2:
		b.Folders = [2]string(sources)
	}
	if err := s.assignOne(report.NameMark, stdout); err != nil {
		return err
	}
	if !own.Changed("journal") {
		b.Journal = s.defaultJournal(sources)
	}

	status, skipped := newStatus(ctx, stderr, s.quiet), 0
	s.OnNotice = status.notice
	b.OnRow = func(p vmafpipe.Progress) {
		if p.Skipped {
			skipped++
		} else if p.Row.Error != "" || !s.quiet {
			fmt.Fprintln(status, describeProgress(p))
		}
	}
	scores, err := session.ScoreBatch(ctx, s.Options, b)
	if skipped > 0 {
		status.notice(vmafpipe.Notice{Kind: "note", Text: fmt.Sprintf("%d pairs were done before and have not changed; without %s they are scored again", skipped, fault.Name(b.Journal))})
	}
	if len(scores.Rows) == 0 || ctx.Err() != nil {
		return err
	}
	return s.print(ctx, []byte(scores.String()), err, stdout, stderr)
}

// defaultJournal lies beside the table or, where that is no file, in the user's cache. It is "" if there is neither.
func (s *settings) defaultJournal(sources []string) string {
	if s.Table != "" && !report.IsStdout(s.Table) && !decode.IsPipe(s.Table) {
		return s.Table + ".journal"
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	folder, _ := os.Getwd()
	return filepath.Join(cache, "vmaf-pipe", fmt.Sprintf("batch-%.8x.journal", sha256.Sum256(fmt.Appendf(nil, "%q %q", folder, sources))))
}

func describeProgress(p vmafpipe.Progress) string {
	count, row := fmt.Sprint(p.Done), p.Row
	if p.Total > 0 {
		count += fmt.Sprint("/", p.Total)
	}
	var parts []string
	if len(row.Metrics) > 0 {
		parts = append(parts, fmt.Sprintf("%s: %s %.6f", fault.Name(row.Name), fault.Name(row.Metrics[0]), row.Values[row.Metrics[0]]))
	}
	if row.Error != "" {
		parts = append(parts, strings.ReplaceAll(row.Error, "\n", "; "))
	}
	return fmt.Sprintf("[%s] %s", count, strings.Join(parts, "; "))
}
