package encode

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

// firstPass runs the first of two passes to its end, and returns the arguments of the second.
// It writes the same kind of file, since FFmpeg takes its encoder and its frame rate mode from the muxer.
func (e *Encode) firstPass(job Job) (second []string, err error) {
	if e.statistics, err = os.MkdirTemp("", "vmaf-pipe-pass-"); err != nil {
		return nil, err
	}
	args := job.Args
	pass := func(number string) []string {
		return slices.Concat(args, []string{"-pass:v", number, "-passlogfile:v", filepath.Join(e.statistics, "pass")})
	}
	job.Args = pass("1")
	encoder, err := e.run(job, e.call(job), nil)
	if err == nil {
		err = e.finish(encoder)
	}
	if err != nil {
		return nil, err
	}
	written, _ := os.ReadDir(e.statistics)
	if !slices.ContainsFunc(written, func(entry os.DirEntry) bool {
		info, err := entry.Info()
		return err == nil && info.Size() > 0
	}) {
		return nil, fault.Usage("this encoder makes no two passes through FFmpeg's -pass: its first left no statistics")
	}
	return pass("2"), e.clear()
}
