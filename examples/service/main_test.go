//go:build unix

package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

func TestMain(m *testing.M) {
	if os.Getenv("BE_THE_COMMAND") != "" {
		main()
		return
	}
	m.Run()
}

func TestService(t *testing.T) {
	const model = "path=../../testdata/small.json"
	ref := testkit.Y4M(t, frame.Format{Width: 96, Height: 64, BitDepth: 8, Chroma: frame.YUV420}, 20, false)
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-listen", "127.0.0.1:0", "-references", filepath.Dir(ref), "-model", model, "-jobs", "3")
	cmd.Env, cmd.Stderr = append(os.Environ(), "BE_THE_COMMAND=1"), os.Stderr
	stdout, err := cmd.StdoutPipe()
	testkit.Must(t, err)
	testkit.Must(t, cmd.Start())
	line, err := bufio.NewReader(stdout).ReadString('\n')
	testkit.Must(t, err)
	url := strings.TrimSpace(strings.TrimPrefix(line, "listening on ")) + "/score/"

	var requests sync.WaitGroup
	put := func(path string, body io.Reader, status int, want string) {
		requests.Go(func() {
			request, _ := http.NewRequestWithContext(t.Context(), http.MethodPut, url+path, body)
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				t.Error(err)
				return
			}
			defer response.Body.Close()
			if text, _ := io.ReadAll(response.Body); response.StatusCode != status || !bytes.Contains(text, []byte(want)) {
				t.Errorf("%s gives %s, want %d with %s:\n%s", path, response.Status, status, want, text)
			}
		})
	}
	for _, crf := range []string{"25", "45"} {
		dis := testkit.FFmpeg(t, ref, "-c:v libx264 -crf "+crf, "dis.mkv")
		summary, err := vmafpipe.Score(t.Context(), vmafpipe.Options{Reference: vmafpipe.Input{Path: ref}, Distorted: vmafpipe.Input{Path: dis}, Models: []string{model}})
		testkit.Must(t, err)
		video, err := os.ReadFile(dis)
		testkit.Must(t, err)
		score, _ := summary.Score()
		mean := fmt.Sprintf(`"mean": %.6f`, score)
		put(fmt.Sprintf("ref.y4m?gate=vmaf.mean>=%f", score-1), bytes.NewReader(video), http.StatusOK, mean)
		put(fmt.Sprintf("ref.y4m?gate=vmaf.mean>=%f", score+1), bytes.NewReader(video), http.StatusUnprocessableEntity, mean)
	}
	stalled, sender := io.Pipe()
	defer sender.Close()
	put("ref.y4m", io.MultiReader(strings.NewReader("YUV4MPEG2 W0 H0\n"), stalled), http.StatusBadRequest, "the upload")
	put("ref.y4m?gate=psnr_y.mean>=30", nil, http.StatusBadRequest, "not computed")
	put("..%2F"+filepath.Base(filepath.Dir(ref))+"%2Fref.y4m", nil, http.StatusNotFound, "no such reference")
	requests.Wait()

	testkit.Must(t, cmd.Process.Signal(os.Interrupt))
	testkit.Must(t, cmd.Wait())
}
