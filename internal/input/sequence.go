package input

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var sequencePattern = regexp.MustCompile(`%(\d{0,2})d`)

// IsSequence reports whether a name that no file has may stand for numbered pictures.
func IsSequence(name string) bool { return !IsURL(name) && sequencePattern.MatchString(name) }

// Sequence lists the files of a pattern such as f%04d.png, and returns the first one's number.
// It fails if one is missing between them, since FFmpeg would end the video there.
func Sequence(pattern string) (first int, files []string, err error) {
	at := sequencePattern.FindStringSubmatchIndex(pattern)
	literal := strings.NewReplacer("%%", "%").Replace
	before, after := literal(pattern[:at[0]]), literal(pattern[at[1]:])
	width, _ := strconv.Atoi(pattern[at[2]:at[3]])
	name := func(number int) string { return fmt.Sprintf("%s%0*d%s", before, width, number, after) }

	folder, prefix := filepath.Split(before)
	suffix, _, _ := strings.Cut(filepath.ToSlash(after), "/") // the number may be a folder's
	entries, err := os.ReadDir(cmp.Or(folder, "."))
	if err != nil {
		return 0, nil, err
	}
	var numbers []int
	for _, entry := range entries {
		number, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(entry.Name(), prefix), suffix))
		if err == nil && number >= 0 && entry.Name() == fmt.Sprintf("%s%0*d%s", prefix, width, number, suffix) {
			numbers = append(numbers, number)
		}
	}
	if len(numbers) == 0 {
		return 0, nil, fmt.Errorf("no picture has such a name: %w", fs.ErrNotExist)
	}
	slices.Sort(numbers)
	for i, number := range numbers {
		if number != numbers[0]+i {
			return 0, nil, fmt.Errorf("its picture %q is missing", name(numbers[0]+i))
		}
		files = append(files, name(number))
	}
	return numbers[0], files, nil
}
