package cambi

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	kernel "github.com/vmaf-pipe/vmaf-pipe/kernels/cambi"
)

// heatMaps are raw 16-bit grey videos of the c-values, one for each scale.
type heatMaps struct {
	config kernel.Config
	files  []*os.File
}

func createHeatMaps(folder string, c kernel.Config) (*heatMaps, error) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	m := &heatMaps{config: c}
	for scale := range kernel.Scales {
		width, height := c.Size(scale)
		file, err := os.Create(filepath.Join(folder, fmt.Sprintf("cambi_heatmap_scale_%d_%dx%d_16b.gray", scale, width, height)))
		if err != nil {
			return nil, errors.Join(err, m.close())
		}
		m.files = append(m.files, file)
	}
	return m, nil
}

// writer returns a function that takes a frame's rows of c-values in order, and leaves its first failure in err.
func (m *heatMaps) writer(index int, err *error) func(scale, y int, row []float32) {
	c := m.config
	largest := int(c.Contrasts[len(c.Contrasts)-1].Weight) * c.Window * c.Window / 4
	gain := 65535 / float64(max(largest, 1))
	var picture []uint16
	return func(scale, y int, row []float32) {
		for _, value := range row {
			picture = append(picture, uint16(min(gain*float64(value), 65535)))
		}
		if _, height := c.Size(scale); y == height-1 {
			if *err == nil {
				_, *err = m.files[scale].WriteAt(frame.BytesOf(picture), int64(index)*int64(2*len(picture)))
			}
			picture = picture[:0]
		}
	}
}

func (m *heatMaps) close() (err error) {
	for _, file := range m.files {
		err = errors.Join(err, file.Close())
	}
	return err
}
