package pairs

import (
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/osfile"
)

// Match pairs the videos under two folders by name. A video that has no partner, or several references, gives an error.
//
// Extensions do not count, and a.mov is the reference of a_720p.mp4 too. A folder that only the distorted videos have is their group.
func Match(references, distorted string) (iter.Seq2[Pair, error], error) {
	sources, err := videosUnder(references, distorted)
	if err != nil {
		return nil, err
	}
	encodes, err := videosUnder(distorted, references)
	if err != nil {
		return nil, err
	}
	byStem := map[string][]string{}
	for _, name := range sources {
		byStem[stem(name)] = append(byStem[stem(name)], filepath.Join(references, name))
	}
	return func(yield func(Pair, error) bool) {
		used := map[string]bool{}
		for _, name := range encodes {
			key, group := referenceOf(stem(name), byStem)
			pair, found := Pair{Distorted: filepath.Join(distorted, name), Group: group}, byStem[key]
			var err error
			switch used[key] = true; len(found) {
			case 0:
				err = fault.Input("%s has no reference of its name in %s", fault.Name(pair.Distorted), fault.Name(references))
			case 1:
				pair.Reference = found[0]
			default:
				err = fault.Input("%s may be an encode of %s or of %s", fault.Name(pair.Distorted), fault.Name(found[0]), fault.Name(found[1]))
			}
			if !yield(pair, err) {
				return
			}
		}
		for _, name := range sources {
			pair := Pair{Reference: filepath.Join(references, name)}
			if !used[stem(name)] && !yield(pair, fault.Input("%s has no encode of its name in %s", fault.Name(pair.Reference), fault.Name(distorted))) {
				return
			}
		}
	}, nil
}

func stem(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

// referenceOf returns the longest key that a name has, without some of its first folders and last words, and those folders.
func referenceOf(name string, keys map[string][]string) (key, folders string) {
	for start := range name {
		if start > 0 && name[start-1] != '/' {
			continue
		}
		for end := len(name); end > start; end = strings.LastIndexAny(name[:end], "_-. /") {
			if keys[name[start:end]] != nil && end-start > len(key) {
				key, folders = name[start:end], name[:max(start-1, 0)]
			}
		}
	}
	return key, folders
}

// videosUnder lists the videos below a folder, without hidden ones and those of the other folder, should it lie inside.
func videosUnder(folder, other string) (names []string, _ error) {
	otherStat, _ := osfile.Stat(other)
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		hidden := strings.HasPrefix(entry.Name(), ".")
		if stat, _ := entry.Info(); entry.IsDir() && (hidden || os.SameFile(stat, otherStat)) {
			return fs.SkipDir
		} else if !entry.IsDir() && !hidden && decode.HasVideoExtension(name) {
			names = append(names, name)
		}
		return nil
	})
	if err != nil {
		return nil, fault.InFile(folder, err)
	} else if len(names) == 0 {
		return nil, fault.Input("%s holds no video", fault.Name(folder))
	}
	return names, nil
}
