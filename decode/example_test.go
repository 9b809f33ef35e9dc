package decode_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
)

// This reads a video of two grey frames from memory. A Spec with only a Name opens a file or a URL.
func Example() {
	const y4m = "YUV4MPEG2 W2 H1 F25:1 Cmono\nFRAME\nabFRAME\ncd"
	video, err := decode.Open(context.Background(), decode.Spec{
		Title: "example",
		Bytes: func(context.Context) io.Reader { return strings.NewReader(y4m) },
	})
	if err != nil {
		log.Fatal(err)
	}
	defer video.Close()
	fmt.Println(video.Info().Format)

	for err = video.Start(decode.Settings{Threads: 1}); err == nil; {
		f, nextErr := video.Next()
		if err = nextErr; err == nil {
			fmt.Println(f.Time, string(f.Planes[0].Data))
			f.Release()
		}
	}
	if !errors.Is(err, io.EOF) {
		fmt.Println(err)
	}
	// Output:
	// 2x1 grey 8-bit
	// 0s ab
	// 40ms cd
}
