package page

import (
	"io"

	"github.com/tsenart/vegeta/v12/lib/plot"
)

// library reads a file of uPlot, the chart library. It has no Go module
// of its own; this one embeds a release of it unchanged, and go.sum pins that.
func library(name string) (string, error) {
	file, err := plot.Assets.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	return string(data), err
}
