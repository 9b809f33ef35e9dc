package vmafpipe

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

// statInput returns nil for what is no file.
func statInput(name string) fs.FileInfo {
	stat, _ := os.Stat(name)
	if name == "-" {
		stat, _ = os.Stdin.Stat()
	}
	return stat
}

func sameFile(a, b fs.FileInfo) bool { return a != nil && b != nil && os.SameFile(a, b) }

// samePath also holds for two names of a file that is yet to be made.
func samePath(a, b string) bool {
	statA, errA := os.Stat(a)
	statB, errB := os.Stat(b)
	if errA == nil || errB == nil {
		return sameFile(statA, statB) && statA.Mode().IsRegular()
	}
	folderA, nameA := filepath.Split(a)
	folderB, nameB := filepath.Split(b)
	return nameA == nameB && sameFile(statInput(folderA+"."), statInput(folderB+"."))
}

// checkOutputs refuses logs and other files that would destroy an input or each other. It ignores empty names.
func checkOutputs(logs []Log, inputs []string, others ...string) error {
	var paths []string
	check := func(name string, stat fs.FileInfo) error {
		for _, in := range inputs {
			if sameFile(stat, statInput(in)) && stat.Mode()&(fs.ModeCharDevice|fs.ModeSocket) == 0 {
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
	for _, path := range others {
		if path == "" {
			continue
		}
		stat, _ := os.Stat(path)
		if err := check(path, stat); err != nil {
			return err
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
