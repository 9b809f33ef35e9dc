package child

import (
	"encoding/binary"
	"io"
	"os"
	"slices"
	"time"
)

// maxIndexed is the most frames, and rows of a table, that are read of an index: 19 hours at 60 frames a second.
const maxIndexed = 1 << 22

// readIndex is listPackets for a local MP4, from its tables alone. It returns nil for any other input.
func (s *Source) readIndex(origin time.Duration) (times, keyframes []time.Duration) {
	file, err := os.Open(s.in.Name)
	if err != nil {
		return nil, nil
	}
	defer file.Close()
	return indexedTimes(io.NewSectionReader(file, 0, 1<<62), s.place, origin)
}

// indexedTimes reads the n-th video track, whose first frame is shown at origin.
func indexedTimes(file *io.SectionReader, n int, origin time.Duration) (times, keyframes []time.Duration) {
	track := videoTrack(file, n)
	if track == nil || firstBox(file, "moov", "mvex") != nil { // fragments have tables of their own
		return nil, nil
	}
	header, samples := firstBox(track, "mdia", "mdhd"), firstBox(track, "mdia", "minf", "stbl")
	start, plain := editStart(firstBox(track, "edts", "elst"))
	if header == nil || samples == nil || !plain {
		return nil, nil
	}
	timescale := binary.BigEndian.Uint32(read(header, 12+8*int64(read(header, 0, 1)[0]&1), 4))
	ticks := shownAt(samples)
	if len(ticks) == 0 || timescale == 0 {
		return nil, nil
	}
	// Frames before the edit are hidden, and those before the first keyframe cannot be decoded.
	shown := slices.DeleteFunc(slices.Sorted(slices.Values(ticks)), func(at int64) bool { return at < max(start, ticks[0]) })
	if len(shown) == 0 {
		return nil, nil
	}
	timeOf := func(at int64) time.Duration {
		return origin + time.Duration(float64(at-shown[0])/float64(timescale)*float64(time.Second))
	}
	for _, at := range shown {
		times = append(times, timeOf(at))
	}
	keys := firstBox(samples, "stss")
	if keys == nil { // all are
		return times, slices.Clone(times)
	}
	for _, number := range table(keys, 1) {
		if number > 0 && int(number) <= len(ticks) && ticks[number-1] >= shown[0] {
			keyframes = append(keyframes, timeOf(ticks[number-1]))
		}
	}
	return times, keyframes
}

// shownAt returns each sample's time in the track's own units, in the order of decoding.
func shownAt(samples *io.SectionReader) (ticks []int64) {
	var now int64
	for run := range slices.Chunk(table(firstBox(samples, "stts"), 2), 2) {
		if run[0] < 0 || run[1] < 0 || len(ticks)+int(run[0]) > maxIndexed {
			return nil
		}
		for range run[0] {
			ticks, now = append(ticks, now), now+int64(run[1])
		}
	}
	i := 0
	for run := range slices.Chunk(table(firstBox(samples, "ctts"), 2), 2) {
		for end := min(i+int(run[0]), len(ticks)); i < end; i++ {
			ticks[i] += int64(run[1])
		}
	}
	return ticks
}

// editStart returns where an edit list starts in the track. plain is false if it has several parts, other than a delay.
func editStart(list *io.SectionReader) (start int64, plain bool) {
	if list == nil {
		return 0, true
	}
	columns, timeColumn, parts := 3, 1, 0
	if read(list, 0, 1)[0] == 1 { // times have 64 bits, of which the lower half is enough
		columns, timeColumn = 5, 3
	}
	for edit := range slices.Chunk(table(list, columns), columns) {
		if edit[timeColumn] >= 0 || parts > 0 {
			start, parts = int64(edit[timeColumn]), parts+1
		}
	}
	return start, parts == 1
}

// table returns the rows of a box that holds a version, a count and then rows of 32-bit numbers. The box may be nil.
func table(body *io.SectionReader, columns int) []int32 {
	if body == nil {
		return nil
	}
	rows := min(int64(binary.BigEndian.Uint32(read(body, 4, 4))), body.Size()/int64(4*columns), maxIndexed)
	values := make([]int32, int(rows)*columns)
	_, _ = binary.Decode(read(body, 8, 4*len(values)), binary.BigEndian, values) // read gives all that is asked for
	return values
}
