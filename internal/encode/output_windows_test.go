package encode

import (
	"path"
	"path/filepath"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

func TestWindowsSegmentsAreWrittenInTheHiddenFolder(t *testing.T) {
	o, err := newOutput(filepath.Join(t.TempDir(), "out.mpd"), false, nil)
	testkit.Must(t, err)
	_, err = o.stage(nil, arguments{}, "dash")
	testkit.Must(t, err)
	if asFFmpegSeesIt := path.Dir(o.written); !sameFile(asFFmpegSeesIt, o.folder()) {
		t.Errorf("the segments of %s would go to %s", o.written, asFFmpegSeesIt)
	}
}
