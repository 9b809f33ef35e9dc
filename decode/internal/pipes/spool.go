package pipes

import (
	"os"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
)

const (
	blockSize = 1 << 20
	// memoryBlocks is how many blocks of a spool are in memory. The rest are in a temporary file.
	memoryBlocks = 64
)

// block is a part of a spool, whose bytes from start to end are unread.
type block struct {
	data       []byte // nil for a block in the file
	offset     int64
	start, end int
}

// spool is a queue of bytes.
type spool struct {
	blocks []*block
	size   int64
	// diskErr is why the file takes no more. The block that it refused is in memory.
	diskErr error

	memory    frame.Pool[[]byte]
	inMemory  int
	file      *os.File
	fileSize  int64
	freeSpace []int64
}

func (s *spool) write(data []byte) {
	for len(data) > 0 {
		if len(s.blocks) == 0 || s.blocks[len(s.blocks)-1].end == blockSize {
			s.blocks = append(s.blocks, s.newBlock())
		}
		b := s.blocks[len(s.blocks)-1]
		n := min(len(data), blockSize-b.end)
		if b.data != nil {
			copy(b.data[b.end:], data)
		} else if _, s.diskErr = s.file.WriteAt(data[:n], b.offset+int64(b.end)); s.diskErr != nil {
			s.blocks = append(s.blocks, s.newBlock())
			continue
		}
		b.end, s.size, data = b.end+n, s.size+int64(n), data[n:]
	}
}

func (s *spool) newBlock() *block {
	if s.inMemory >= memoryBlocks && s.file == nil && s.diskErr == nil {
		if s.file, s.diskErr = os.CreateTemp("", "vmaf-pipe-spool-"); s.diskErr == nil {
			_ = os.Remove(s.file.Name()) // so that no crash leaves it; Windows refuses, and close tries again
		}
	}
	switch last := len(s.freeSpace) - 1; {
	case s.inMemory < memoryBlocks || s.diskErr != nil:
		data, _ := s.memory.Get(func() ([]byte, error) { return make([]byte, blockSize), nil })
		s.inMemory++
		return &block{data: data}
	case last >= 0:
		b := &block{offset: s.freeSpace[last]}
		s.freeSpace = s.freeSpace[:last]
		return b
	}
	s.fileSize += blockSize
	return &block{offset: s.fileSize - blockSize}
}

// read takes some bytes of a spool that is not empty.
func (s *spool) read(data []byte) (n int, err error) {
	for s.blocks[0].start == s.blocks[0].end {
		if b := s.blocks[0]; b.data != nil {
			s.memory.Put(b.data)
			s.inMemory--
		} else {
			s.freeSpace = append(s.freeSpace, b.offset)
		}
		s.blocks = s.blocks[1:]
	}
	b := s.blocks[0]
	if data = data[:min(len(data), b.end-b.start)]; b.data != nil {
		n = copy(data, b.data[b.start:])
	} else {
		n, err = s.file.ReadAt(data, b.offset+int64(b.start))
	}
	b.start, s.size = b.start+n, s.size-int64(n)
	return n, err
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close() // it is thrown away
		_ = os.Remove(s.file.Name())
	}
	*s = spool{}
}
