package model

import (
	"context"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/internal/atomicfile"
)

//go:embed all:bundled
var bundled embed.FS

// Store finds published models. It accepts only files with the pinned checksum.
type Store struct {
	Bundled fs.FS    // may be nil
	Folders []string // each laid out flat, or as model/ of Netflix/vmaf
	Cache   string   // where downloads are kept; may be empty
	URL     string   // of the folder to download from; empty to stay offline
}

// commitMark stands in a Store's URL for a model's commit.
const commitMark = "{commit}"

// DefaultStore is the store that the environment describes.
func DefaultStore() Store {
	s := Store{
		Folders: filepath.SplitList(os.Getenv("VMAF_MODEL_PATH")),
		URL:     "https://raw.githubusercontent.com/Netflix/vmaf/" + commitMark + "/model",
	}
	s.Bundled, _ = fs.Sub(bundled, "bundled")
	if url, set := os.LookupEnv("VMAF_MODEL_URL"); set {
		s.URL = url
	}
	if cache, err := os.UserCacheDir(); err == nil {
		s.Cache = filepath.Join(cache, "vmaf", "models")
		s.Folders = append(s.Folders, s.Cache)
	}
	for _, share := range []string{"/usr/local/share", "/usr/share", "/opt/homebrew/share"} {
		s.Folders = append(s.Folders, share+"/model", share+"/vmaf/model", share+"/libvmaf/model")
	}
	return s
}

func (p Published) matches(data []byte) bool {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:]) == p.SHA256
}

// BuiltIn is the place of a model that the binary holds.
const BuiltIn = "built in"

// Local returns a model that is on this machine, and where it is; or nil.
func (s Store) Local(p Published) (data []byte, place string) {
	if s.Bundled != nil {
		if data, err := fs.ReadFile(s.Bundled, p.File()); err == nil && p.matches(data) {
			return data, BuiltIn
		}
	}
	for _, folder := range s.Folders {
		for _, name := range []string{filepath.Join(folder, p.Folder, p.File()), filepath.Join(folder, p.File())} {
			if data, err := ReadFile(name); err == nil && p.matches(data) {
				return data, name
			}
		}
	}
	return nil, ""
}

// Get returns a model, downloading it into the cache if need be.
func (s Store) Get(ctx context.Context, p Published) ([]byte, error) {
	if data, _ := s.Local(p); data != nil {
		return data, nil
	}
	data, err := s.download(ctx, p)
	if err != nil {
		return nil, fmt.Errorf("model %s is not on this machine, and %w; "+
			"get %s from Netflix/vmaf at commit %.8s and name its folder in VMAF_MODEL_PATH, "+
			"or give a model file with -m path=FILE, or extract features alone with -n --feature NAME",
			p.Version, err, path.Join("model", p.Folder, p.File()), p.commit())
	}
	if s.Cache != "" {
		// Without a writable cache the model is only downloaded again next time.
		_ = Save(s.Cache, p, data)
	}
	return data, nil
}

// Save puts a model into a folder.
func Save(folder string, p Published, data []byte) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	file, err := atomicfile.Create(filepath.Join(folder, p.File()))
	if err != nil {
		return err
	}
	defer file.Discard()
	if _, err := file.Write(data); err != nil {
		return err
	}
	return file.Commit()
}

func (s Store) download(ctx context.Context, p Published) ([]byte, error) {
	if s.URL == "" {
		return nil, errors.New("downloads are off")
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	url := strings.Replace(s.URL, commitMark, p.commit(), 1) + "/" + path.Join(p.Folder, p.File())
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, fmt.Errorf("its download failed: %w", err)
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, fmt.Errorf("its download failed: %w", err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answers %s", url, response.Status)
	}
	data, err := readLimited(response.Body)
	if err != nil {
		return nil, fmt.Errorf("its download failed: %w", err)
	}
	if !p.matches(data) {
		return nil, fmt.Errorf("%s has the wrong checksum", url)
	}
	return data, nil
}

// MaxSize is the size of the largest model file that is read.
const MaxSize = 16 << 20

// ReadFile reads a model file.
func ReadFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readLimited(file)
}

func readLimited(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxSize+1))
	if len(data) > MaxSize {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", MaxSize>>20)
	}
	return data, err
}
