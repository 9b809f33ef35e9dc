package vmafpipe

import (
	"runtime/debug"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/backend"
	"github.com/vmaf-pipe/vmaf-pipe/internal/model"
)

const modulePath = "github.com/vmaf-pipe/vmaf-pipe"

// Version is the version of this module, or "devel".
func Version() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(build.Deps, &build.Main) {
			if module.Path == modulePath && strings.HasPrefix(module.Version, "v") {
				return module.Version
			}
		}
	}
	return "devel"
}

// FFmpegVersion is the version of the FFmpeg libraries in this build, or "" if it decodes through the ffmpeg program.
func FFmpegVersion() string { return decode.LibavVersion() }

// Device is a device of a back end.
type Device struct {
	Backend string
	Index   int
	Name    string
	// Err says why it cannot be used, or is nil.
	Err error
	// Note is what else a user should know of it, or "".
	Note string
}

// Devices tries every device. A back end that has none gets an entry that says why.
func Devices() (devices []Device) {
	for _, status := range backend.List() {
		devices = append(devices, Device(status))
	}
	return devices
}

// PublishedModel is one of Netflix's models.
type PublishedModel struct {
	// Options.Models accepts either name.
	Version, ShortName string
	Description        string
	// Location is "built in", a path, or "" if the model would have to be downloaded.
	Location string
}

// PublishedModels lists the models that can be named.
func PublishedModels() (models []PublishedModel) {
	store := model.DefaultStore()
	for _, p := range model.Catalog {
		_, place := store.Local(p)
		models = append(models, PublishedModel{p.Version, p.Short, p.About, place})
	}
	return models
}
