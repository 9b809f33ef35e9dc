package vmafpipe_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

func TestConcurrentPairsOfABatchEqualTheirOwnRuns(t *testing.T) {
	x264, ref := encoder(t, 12)
	var pairs []vmafpipe.Pair
	for _, dis := range []string{x264("-crf 20"), "missing.mp4", x264("-crf 30"), x264("-crf 40 -s 64x48")} {
		pairs = append(pairs, vmafpipe.Pair{Reference: ref, Distorted: dis})
	}
	var session vmafpipe.Session
	defer session.Close()
	folder, options := t.TempDir(), pair("", "", "psnr")
	options.Logs = []vmafpipe.Log{{Path: filepath.Join(folder, "logs", "{name}.json")}}
	mustSkip := func(want int, why string) {
		t.Helper()
		skipped := 0
		table, err := session.ScoreBatch(t.Context(), options, vmafpipe.Batch{
			Pairs: slices.Values(pairs), Jobs: 3, Journal: filepath.Join(folder, "journal"), OnRow: func(p vmafpipe.Progress) {
				if p.Skipped {
					skipped++
				}
			},
		})
		if !errors.Is(err, vmafpipe.ErrInput) || len(table.Rows) != len(pairs) || skipped != want {
			t.Fatalf("%s: %d skipped, want %d; %v\n%v", why, skipped, want, err, table)
		}
		for i, row := range table.Rows {
			o := pair(ref, pairs[i].Distorted, options.Features...)
			if alone := try(t, o); alone.err != nil && row.Error != alone.err.Error() || alone.err == nil && float64(row.Values["psnr_y"]) != alone.Pooled["psnr_y"].Mean {
				t.Errorf("%s: row %d is %+v", why, i, row)
			}
		}
	}
	mustSkip(0, "at first")
	mustSkip(3, "unchanged")
	write(t, pairs[0].Distorted, read(t, pairs[2].Distorted))
	mustSkip(2, "a video has changed")
	logs, _ := filepath.Glob(filepath.Join(folder, "logs", "*.json"))
	if len(logs) != 3 {
		t.Fatalf("the logs are %v", logs)
	}
	testkit.Must(t, os.Remove(logs[0]))
	mustSkip(2, "a log is gone")
	journal := read(t, filepath.Join(folder, "journal"))
	write(t, filepath.Join(folder, "journal"), journal[:len(journal)-20])
	mustSkip(2, "a kill has cut the journal")
	options.Features = []string{"psnr=min_sse=1"}
	mustSkip(0, "other options")
}
