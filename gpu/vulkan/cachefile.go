package vulkan

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/internal/atomicfile"
)

const (
	cacheHeaderSize = 32
	maxCacheSize    = 256 << 20
)

// cacheFile keeps a pipeline cache between runs: a checksum, and then the
// driver's data. Drivers trust that data and may crash on it, so it is checked
// first. The file only saves time, so no failure is reported. The zero value
// reads and writes nothing.
type cacheFile struct {
	path   string
	header []byte // how the driver's data begins
	driver uint32 // its version, since not every driver changes the header with it
	loaded int    // bytes of data
}

func newCacheFile(p *physical) cacheFile {
	folder, err := os.UserCacheDir()
	if err != nil {
		return cacheFile{}
	}
	var header []byte
	for _, word := range []uint32{cacheHeaderSize, cacheHeaderOne, p.vendor, p.device} {
		header = binary.LittleEndian.AppendUint32(header, word)
	}
	return cacheFile{
		path:   filepath.Join(folder, "vmaf", "vulkan", fmt.Sprintf("%x.bin", p.more.uuid)),
		header: append(header, p.cacheUUID[:]...), driver: p.driver,
	}
}

func (c *cacheFile) checksum(data []byte) []byte {
	hash := sha256.New()
	fmt.Fprintf(hash, "vmaf-pipe pipeline cache, driver %d\n", c.driver)
	hash.Write(data)
	return hash.Sum(nil)
}

// load returns the data if this device and driver wrote it and it is whole, or else nil.
func (c *cacheFile) load() []byte {
	// Reading a pipe could block for ever.
	if info, err := os.Stat(c.path); err != nil || !info.Mode().IsRegular() || info.Size() > maxCacheSize {
		return nil
	}
	file, err := os.ReadFile(c.path)
	if err != nil || len(file) < sha256.Size {
		return nil
	}
	sum, data := file[:sha256.Size], file[sha256.Size:]
	if !bytes.HasPrefix(data, c.header) || !bytes.Equal(sum, c.checksum(data)) {
		return nil
	}
	c.loaded = len(data)
	return data
}

// save replaces the file if the cache has changed. A cache only gains entries,
// but a driver may list them in any order, so it is the size that tells.
func (c *cacheFile) save(data []byte) {
	if c.path == "" || len(data) == c.loaded || !bytes.HasPrefix(data, c.header) {
		return
	}
	if info, err := os.Stat(c.path); err == nil && !info.Mode().IsRegular() {
		return
	}
	if os.MkdirAll(filepath.Dir(c.path), 0o700) != nil {
		return
	}
	file, err := atomicfile.Create(c.path)
	if err != nil {
		return
	}
	defer file.Discard()
	if _, err := file.Write(slices.Concat(c.checksum(data), data)); err == nil {
		_ = file.Commit()
	}
}
