package run

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/osfile"
	"github.com/vmaf-pipe/vmaf-pipe/report"
)

// statInput returns nil for what is no file.
func statInput(name string) fs.FileInfo {
	stat, _ := osfile.Stat(name)
	if name == "-" {
		stat, _ = os.Stdin.Stat()
	}
	return stat
}

// samePath also holds for two names of a file that is yet to be made.
func samePath(a, b string) bool {
	statA, errA := osfile.Stat(a)
	statB, errB := osfile.Stat(b)
	if errA == nil || errB == nil {
		return osfile.Same(statA, statB) && statA.Mode().IsRegular()
	}
	return filepath.Base(a) == filepath.Base(b) && (filepath.Clean(a) == filepath.Clean(b) || osfile.Same(statInput(filepath.Dir(a)), statInput(filepath.Dir(b))))
}

// checkOutputs refuses logs and other files that would destroy an input, a video or each other.
// made is a video that is to be written. It ignores empty names.
func checkOutputs(inputs []string, logs []report.Target, made string, others ...string) error {
	var paths []string
	check := func(name string, stat fs.FileInfo) error {
		for _, in := range inputs {
			if osfile.Same(stat, statInput(in)) && stat.Mode()&(fs.ModeCharDevice|fs.ModeSocket) == 0 {
				return fault.Usage("the output %s would overwrite an input", fault.Name(name))
			}
		}
		return nil
	}
	for _, l := range logs {
		if file, ok := l.Writer.(*os.File); ok {
			stat, _ := file.Stat()
			if err := check(file.Name(), stat); err != nil {
				return err
			}
		} else if l.Writer == nil {
			others = append(others, l.Path)
		}
	}
	for i, path := range append([]string{made}, others...) {
		if path == "" {
			continue
		}
		stat, _ := osfile.Stat(path)
		if err := check(path, stat); err != nil {
			return err
		} else if i > 0 && decode.IsVideo(path) {
			return fault.Usage("the output %s would overwrite a video", fault.Name(path))
		}
		for _, earlier := range paths {
			if samePath(path, earlier) {
				return fault.Usage("two outputs would be written to %s", fault.Name(path))
			}
		}
		paths = append(paths, path)
	}
	return nil
}

// checkPipes finds the faults that leave no sense in reading any pipe, even to pass it on.
func (c *Call) checkPipes() error {
	inputs := c.inputs()
	for i, in := range inputs {
		if !in.isPipe() {
			if in.Passthrough != nil {
				return fault.Usage("%s is no pipe, so it cannot be passed through", fault.Name(in.Title))
			}
			continue
		}
		for _, other := range inputs[:i] {
			if in.Name != "" && (in.Name == other.Name || other.isPipe() && osfile.Same(statInput(in.Name), statInput(other.Name))) {
				return fault.Usage("only one input can be %s", fault.Name(in.Title))
			}
		}
	}
	return nil
}
