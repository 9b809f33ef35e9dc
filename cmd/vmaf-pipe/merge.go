package main

import (
	"context"
	"io"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
)

const mergeIntroduction = `vmaf-pipe merge joins the logs of every --shard K/N into that of a single run.

  vmaf-pipe merge -o all.json --json part*.json
`

func merge(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	s := &settings{}
	groups := s.groupsTitled("Pools and gates", "Output", "Other")
	parts, err := s.parse(args, groups)
	if err != nil || s.answer(stdout, mergeIntroduction, groups) {
		return err
	}
	logs, err := s.logs([]string{"merged"}, stdout)
	if err != nil {
		return err
	}
	summary, err := vmafpipe.Merge(ctx, vmafpipe.MergeOptions{
		Parts: parts, Pools: s.Pools, Gates: s.Gates, Strict: s.Strict,
		Logs: logs[0], HTML: s.HTML, Table: s.Table, OnNotice: newStatus(ctx, stderr, s.quiet).notice,
	})
	return s.conclude(ctx, []vmafpipe.Result{{Summary: summary}}, err, stdout, stderr)
}
