package gpu_test

import (
	"errors"
	"fmt"
	"log"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/vulkan"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/compiled"
)

// roundTrip copies bytes to a device and back. The scope gives back all that it takes.
func roundTrip(device gpu.Device, text string) (string, error) {
	scope := gpu.NewScope(device)
	defer scope.Close()
	host, errHost := scope.AllocPinned(2 * len(text))
	memory, errMemory := scope.Alloc(len(text))
	queue, errQueue := scope.NewQueue()
	if err := errors.Join(errHost, errMemory, errQueue); err != nil {
		return "", err
	}
	n := copy(host, text)
	queue.Upload(memory, host[:n])
	queue.Download(host[n:], memory)
	err := queue.Wait()
	return string(host[n:]), err
}

// This needs a Vulkan device, which may be Mesa's software one.
func Example() {
	driver, err := vulkan.Load("")
	if err != nil {
		log.Fatal(err)
	}
	device, err := driver.Open(0, compiled.Vulkan())
	if err != nil {
		log.Fatal(err)
	}
	defer device.Close()
	fmt.Println(roundTrip(device, "a frame"))
}

// The example states no output, since that would fail the tests of a machine without Vulkan.
func TestTheExamplesRoundTrip(t *testing.T) {
	testkit.EachDevice(t, func(t *testing.T, backend string) {
		if got, err := roundTrip(testkit.Open(t, backend), "a frame"); got != "a frame" || err != nil {
			t.Errorf("got %q, %v", got, err)
		}
	})
}
