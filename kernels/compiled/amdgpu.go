package compiled

import (
	"compress/gzip"
	"embed"
	"fmt"
	"io"
	"io/fs"
)

//go:embed amdgpu/*.hsaco.gz
var amdgpu embed.FS

// HIP returns a code object of kernels.cu for each supported family of AMD
// cards. `make kernels` rebuilds them.
func HIP() [][]byte {
	names, _ := fs.Glob(amdgpu, "amdgpu/*")
	objects := make([][]byte, len(names))
	for i, name := range names {
		var err error
		if objects[i], err = unpack(name); err != nil {
			panic(fmt.Sprintf("the embedded %s is damaged: %v", name, err))
		}
	}
	return objects
}

func unpack(name string) ([]byte, error) {
	file, err := amdgpu.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	r, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}
