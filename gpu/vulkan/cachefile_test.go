package vulkan

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// use opens the device, computes and closes it.
func use(t *testing.T) *Device {
	t.Helper()
	d := reopen(t)
	compute(t, d, 300, 1)
	closeDevice(t, d)
	return d
}

// primed returns the cache file after a first use, in a folder of the test's own.
func primed(t *testing.T) (file cacheFile, content []byte) {
	t.Helper()
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	file = use(t).file
	return file, must(os.ReadFile(file.path))
}

func TestTheCacheIsLoadedAndWrittenOnlyWhenChanged(t *testing.T) {
	file, _ := primed(t)
	if want := regexp.QuoteMeta(os.Getenv("XDG_CACHE_HOME")) + `/vmaf/vulkan/[0-9a-f]{32}\.bin$`; !regexp.MustCompile(want).MatchString(file.path) {
		t.Errorf("the cache is %s", file.path)
	}
	before := must(os.Stat(file.path))
	if again := use(t).file; file.loaded != 0 || again.loaded == 0 {
		t.Errorf("the first use loaded %d bytes and the second %d", file.loaded, again.loaded)
	}
	if !os.SameFile(before, must(os.Stat(file.path))) {
		t.Error("an unchanged cache was written")
	}
	// A software driver's data never grows, so that is done by hand.
	grown := append(file.load(), "one more pipeline"...)
	if file.save(grown); !bytes.Equal(file.load(), grown) || os.SameFile(before, must(os.Stat(file.path))) {
		t.Error("a changed cache did not replace the file")
	}
}

func TestTheCacheIsUnderHomeByDefault(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv("HOME", t.TempDir())
	if path := use(t).file.path; filepath.Dir(path) != os.Getenv("HOME")+"/.cache/vmaf/vulkan" || must(os.Stat(path)).Size() == 0 {
		t.Errorf("the cache is %s", path)
	}
}

func TestABadCacheNeverReachesTheDriverAndIsReplaced(t *testing.T) {
	file, good := primed(t)
	data := file.load()
	flipped := func(text []byte, at int) []byte {
		text = slices.Clone(text)
		text[at] ^= 1
		return text
	}
	signed := func(data []byte) []byte { return slices.Concat(file.checksum(data), data) }
	older := file
	older.driver--
	for name, content := range map[string][]byte{
		"empty": {}, "cut in the checksum": good[:9], "cut": good[:len(good)-1], "longer": append(slices.Clone(good), 0),
		"a flipped bit": flipped(good, len(good)-1), "another program's": data, "text": bytes.Repeat([]byte("no cache\n"), 20),
		"another vendor's": signed(flipped(data, 8)), "another card's": signed(flipped(data, 12)),
		"another compiler's": signed(flipped(data, 20)), "an older driver's": slices.Concat(older.checksum(data), data),
	} {
		check(t, os.WriteFile(file.path, content, 0o600))
		if loaded := use(t).file.loaded; loaded != 0 || file.load() == nil {
			t.Errorf("%s: %d bytes reached the driver, and the file is now %d bytes of data", name, loaded, len(file.load()))
		}
	}
}

func TestACacheThatCannotBeKeptIsDoneWithout(t *testing.T) {
	t.Run("no home", func(t *testing.T) {
		usable(t)
		t.Setenv("XDG_CACHE_HOME", "")
		t.Setenv("HOME", "")
		if path := use(t).file.path; path != "" {
			t.Errorf("the cache is %s", path)
		}
	})
	// Permissions do not bind root, but nobody can write to /proc.
	for name, folder := range map[string]string{"read-only disk": "/proc/self", "a file for a folder": os.DevNull} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("XDG_CACHE_HOME", folder)
			if _, err := os.Stat(use(t).file.path); err == nil {
				t.Error("the cache was written")
			}
		})
	}
	for name, command := range map[string]string{"a folder for a file": "mkdir", "a pipe for a file": "mkfifo"} {
		t.Run(name, func(t *testing.T) {
			file, _ := primed(t)
			check(t, os.Remove(file.path))
			check(t, exec.Command(command, file.path).Run())
			if must(os.Stat(use(t).file.path)).Mode().IsRegular() {
				t.Error("it was replaced")
			}
		})
	}
}

func TestProcessesShareTheCache(t *testing.T) {
	const child = "VMAF_TEST_CHILD"
	if os.Getenv(child) != "" {
		file := use(t).file
		for range 30 {
			data := file.load()
			if data == nil {
				t.Fatal("the file is not whole at every moment")
			}
			file.loaded = 0 // as if it had changed
			file.save(data)
		}
		return
	}
	file, _ := primed(t)
	check(t, os.Remove(file.path))
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
			cmd.Env = append(os.Environ(), child+"=1")
			if output, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
	wg.Wait()
	if left := must(os.ReadDir(filepath.Dir(file.path))); len(left) != 1 || file.load() == nil {
		t.Errorf("the folder holds %v", left)
	}
}

func TestACallersDeviceLeavesTheCacheAloneAndStaysAlive(t *testing.T) {
	file, _ := primed(t)
	owner := reopen(t)
	for _, present := range []bool{true, false} {
		if !present {
			check(t, os.Remove(file.path))
		}
		d := must(Adopt("", owner.Handles(), testShaders))
		compute(t, d, eagerUpload, 2)
		closeDevice(t, d)
		if _, err := os.Stat(file.path); d.file.loaded != 0 || present != (err == nil) {
			t.Errorf("%d bytes were loaded, and the file gives %v", d.file.loaded, err)
		}
	}
	compute(t, owner, 300, 1)
}
