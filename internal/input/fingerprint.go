package input

import (
	"context"
	"crypto/cipher"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/vmaf-pipe/vmaf-pipe/internal/osfile"
	"golang.org/x/sync/errgroup"
)

const (
	// Stored shards hold fingerprints of files, so these two must stay.
	samples, sampleSize = 512, 64 << 10
	// Of an image sequence or a playlist, the starts of so many files are read.
	sampledFiles, fileSampleSize = 32, 1 << 20
)

// Fingerprint identifies an input by its contents, wherever it lies: a file and its URL have the same one.
// A large input is sampled, since every shard would otherwise read all of it.
func Fingerprint(ctx context.Context, name string) (string, error) {
	if IsURL(name) && !IsHTTP(name) {
		return "", errors.New("only a file or an http or https URL can be told from another by its contents")
	}
	f, err := Open(ctx, name)
	if errors.Is(err, fs.ErrNotExist) && IsSequence(name) {
		return sequenceFingerprint(name)
	} else if err != nil {
		return "", err
	}
	defer f.Close()
	hash := sha256.New()
	switch {
	case f.IsPlaylist():
		err = sumPlaylist(ctx, hash, f, name)
		return fmt.Sprintf("playlist:%x", hash.Sum(nil)[:16]), err
	case f.Size <= samples*sampleSize:
		f.Size, err = io.Copy(hash, f)
	case f.Regular != nil:
		for i := 0; i < samples && err == nil; i++ {
			_, err = io.Copy(hash, io.NewSectionReader(f.Regular, sampleStart(i, f.Size), sampleSize))
		}
	default:
		err = sumRemote(ctx, hash, f.remote)
	}
	return fmt.Sprintf("%d:%x", f.Size, hash.Sum(nil)[:16]), err
}

func sampleStart(i int, size int64) int64 {
	return max(int64(i)*sampleSize, int64(i)*(size-sampleSize)/(samples-1))
}

func sumRemote(ctx context.Context, hash io.Writer, whole *remote) error {
	data := make([]byte, samples*sampleSize)
	group, ctx := errgroup.WithContext(ctx)
	if group.SetLimit(16); !whole.ranges {
		group.SetLimit(1)
	}
	for i := range samples {
		group.Go(func() (err error) {
			r, start := whole, sampleStart(i, whole.size)
			if !whole.ranges {
				r.offset = start
			} else if r, err = openRemote(ctx, whole.url, start, start+sampleSize); err != nil {
				return err
			} else {
				defer r.Close()
			}
			_, err = io.ReadFull(r, data[i*sampleSize:][:sampleSize])
			return err
		})
	}
	err := group.Wait()
	_, _ = hash.Write(data)
	return err
}

// isSampled spreads the samples over count files, with the first and the last among them.
func isSampled(i, count int) bool { return i%(count/sampledFiles+1) == 0 || i == count-1 }

func sequenceFingerprint(pattern string) (string, error) {
	_, files, err := Sequence(pattern)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	for i, name := range files {
		stat, err := osfile.Stat(name)
		if err != nil {
			return "", err
		}
		if fmt.Fprintln(hash, stat.Size()); !isSampled(i, len(files)) {
			continue
		}
		file, err := os.Open(name)
		if err != nil {
			return "", err
		}
		// The middle of a picture, where its edges may be black bars.
		_, err = io.Copy(hash, io.NewSectionReader(file, max(stat.Size()-fileSampleSize, 0)/2, fileSampleSize))
		if err = errors.Join(err, file.Close()); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("pictures:%x", hash.Sum(nil)[:16]), nil
}

func sumPlaylist(ctx context.Context, hash io.Writer, f *File, name string) error {
	m, err := readManifest(f, name)
	if err != nil {
		return err
	}
	for _, load := range m.media {
		listed, err := load(ctx)
		if err != nil {
			return err
		}
		r := &segmentReader{ctx: ctx, keys: map[string]cipher.Block{}}
		for i, s := range listed.segments {
			if fmt.Fprintln(hash, s.duration); s.doubtful || !isSampled(i, len(listed.segments)) {
				continue
			}
			data, err := r.open(s.part)
			if err == nil {
				_, err = io.Copy(hash, io.LimitReader(data, fileSampleSize))
				_ = data.Close() // it was only read
			}
			if err != nil {
				return fmt.Errorf("its segment %w", named(s.location, err))
			}
		}
	}
	return nil
}
