package encode

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/osfile"
)

// HLS and DASH are a playlist with other files. All are made in the hidden folder under their final names.

// stage prepares a packaged output, and returns the user's arguments as they apply within the hidden folder.
// With several HLS renditions the output is the master, and theirs are NAME_0.m3u8 and so on.
func (o *output) stage(words []string, args arguments, format string) ([]string, error) {
	beside, base := filepath.Split(o.target)
	o.packaged, o.path = true, o.folder()+base
	if o.written = o.path; strings.Contains(base, "%") || args.has("master_pl_name") {
		return nil, fault.Usage("%s: name the master playlist as the output, with no %% and no -master_pl_name", fault.Name(o.name))
	} else if format != "hls" {
		return words, nil
	}
	words = slices.Clone(words)
	for i, word := range words[:max(len(words)-1, 0)] {
		if word != "-hls_segment_filename" {
			continue
		}
		folder, errFolder := filepath.Abs(beside + ".")
		name, errName := filepath.Abs(words[i+1])
		if errFolder != nil || errName != nil || filepath.Dir(name) != folder {
			return nil, fault.Usage("-hls_segment_filename must name files in the folder of %s", fault.Name(o.name))
		}
		words[i+1] = "file:" + o.folder() + filepath.Base(name)
	}
	if !args.has("hls_list_size", "hls_playlist_type") { // or FFmpeg would list only the last five segments
		words = append(words, "-hls_playlist_type", "vod")
	}
	if args.has("var_stream_map") {
		words = append(words, "-master_pl_name", base)
		o.written = strings.TrimSuffix(o.path, filepath.Ext(base)) + "_%v" + filepath.Ext(base)
	}
	return words, nil
}

// commitPackage moves the files beside the target, each before any playlist that may name it.
// It moves none if one would replace what it must not.
func (o *output) commitPackage() error {
	entries, err := os.ReadDir(o.folder())
	if err != nil {
		return err
	}
	beside, base := filepath.Split(o.target)
	rank := func(entry fs.DirEntry) int {
		if entry.Name() == base {
			return 2
		} else if filepath.Ext(entry.Name()) == filepath.Ext(base) {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return rank(a) - rank(b) })
	for _, entry := range entries {
		name := beside + entry.Name()
		if old, err := os.Lstat(name); err != nil {
			continue
		} else if old.IsDir() || slices.ContainsFunc(o.inputs, func(in string) bool { return sameFile(in, name) }) {
			return fmt.Errorf("%s is a folder or an input", fault.Name(name))
		} else if !o.overwrite {
			return fmt.Errorf("%s exists; -y overwrites it", fault.Name(name))
		}
	}
	for _, entry := range entries {
		if err := move(o.folder()+entry.Name(), beside+entry.Name(), o.overwrite); err != nil {
			return err
		}
	}
	return nil
}

// keepPackage gives the hidden folder a name that is free, and returns the playlist's path in it.
func (o *output) keepPackage(folder string) (string, error) {
	if _, err := os.Lstat(folder); !errors.Is(err, fs.ErrNotExist) {
		return "", fs.ErrExist
	}
	return filepath.Join(folder, filepath.Base(o.path)), osfile.Rename(filepath.Clean(o.folder()), folder)
}
