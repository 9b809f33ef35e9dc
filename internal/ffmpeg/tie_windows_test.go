package ffmpeg

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"
)

// The test runs itself as a launcher, which runs it as the program. The pipe ends only when both have.
func TestWindowsCancellingEndsALaunchersChild(t *testing.T) {
	self := func(ctx context.Context, role string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, os.Args[0], "-test.run", t.Name())
		cmd.Env, cmd.Stdout = append(os.Environ(), "ROLE="+role), os.Stdout
		return cmd
	}
	switch os.Getenv("ROLE") {
	case "launcher":
		t.Fatal(self(t.Context(), "program").Run())
	case "program":
		fmt.Println("running")
		time.Sleep(time.Minute)
		t.Fatal("the program outlived its launcher")
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd := self(ctx, "launcher")
	cmd.Stdout = w
	tie(cmd)
	wait, err := Start(cmd)
	if _ = w.Close(); err != nil {
		t.Fatal(err)
	}
	output := bufio.NewReader(r)
	if line, err := output.ReadString('\n'); line != "running\n" {
		t.Fatalf("the program says %q: %v", line, err)
	}
	cancel()
	if rest, _ := io.ReadAll(output); len(rest) > 0 || wait() == nil {
		t.Errorf("it ran on, and said %q", rest)
	}
}
