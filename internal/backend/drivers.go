package backend

import (
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/cuda"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/dynlib"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/hip"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/vulkan"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/compiled"
)

// driver is one way to reach cards.
type driver struct {
	name, title, note string
	// advice is what mends a driver that cannot start.
	advice string
	// cards fails if there are none.
	cards func() ([]card, error)
	// files, if any, are patterns of which one matches wherever Linux has a card.
	files []string
	// own is a pattern that matches only where this vendor's driver runs a card, so that its library should be there too.
	own string
}

// library is the one that the user has named in place of the system's, or "".
func library(name string) string { return os.Getenv("VMAF_" + strings.ToUpper(name) + "_LIBRARY") }

func exists(pattern string) bool {
	names, _ := filepath.Glob(pattern)
	return len(names) > 0
}

// promising spares a machine without a card the time and the memory that loading a driver takes.
func (d driver) promising() bool {
	return d.files == nil || runtime.GOOS == "windows" && d.name == Vulkan || library(d.name) != "" || slices.ContainsFunc(d.files, exists)
}

// absent reports whether an error from cards says only that the machine has nothing for the driver.
func (d driver) absent(err error) bool {
	return errors.Is(err, gpu.ErrNoCard) || errors.Is(err, dynlib.ErrMissing) && library(d.name) == "" && !exists(d.own)
}

type card struct {
	gpu.Info
	software bool
	// hidden is set if the user may have hidden the card from CUDA or HIP.
	hidden bool
	open   func() (*Backend, error)
}

// drivers are in the order in which Auto tries them.
var drivers = []driver{
	{
		name: CUDA, title: "CUDA", cards: cudaCards, own: "/dev/nvidia[0-9]*",
		advice: "install NVIDIA's driver 535 or later, and give a container its compute libraries",
	},
	{
		name: HIP, title: "HIP", cards: hipCards, files: []string{"/dev/kfd", "/dev/dxg"},
		advice: "install ROCm 5 or later, and set ROCM_PATH if it is not in /opt/rocm", note: "this back end has not run on AMD hardware",
	},
	{
		name: Vulkan, title: "Vulkan", cards: vulkanCards, files: []string{"/dev/dri/renderD*", "/dev/nvidia*", "/dev/dxg", "/dev/mali*"},
		advice: "install the Vulkan loader and the card's Vulkan driver",
	},
}

// hiders are the variables that restrict each vendor's cards, by PCI vendor ID. Vulkan ignores them, and
// numbers the cards in its own order, so while one is set there is no telling which of its cards are allowed.
var hiders = map[uint32][]string{
	0x10de: {"CUDA_VISIBLE_DEVICES"},
	0x1002: {"HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "CUDA_VISIBLE_DEVICES"},
}

func hidden(vendor uint32) bool {
	return slices.ContainsFunc(hiders[vendor], func(name string) bool {
		_, set := os.LookupEnv(name)
		return set
	})
}

func cudaCards() (cards []card, err error) {
	d, err := cuda.Load(library(CUDA))
	if err != nil {
		return nil, err
	}
	infos, err := d.Devices()
	for _, info := range infos {
		cards = append(cards, card{Info: info, open: func() (*Backend, error) {
			device, err := d.Open(info.Index, compiled.CUDA)
			if err != nil {
				return nil, err
			}
			if runtime.GOOS == "linux" { // where the kernels have been tested on the driver itself
				return newBackend(CUDA, device), nil
			}
			return checked(CUDA, device, fmt.Sprint(info.Name, d.Version(), crc32.ChecksumIEEE(compiled.CUDA)))
		}})
	}
	return cards, err
}

func hipCards() (cards []card, err error) {
	d, err := hip.Load(library(HIP))
	if err != nil {
		return nil, err
	}
	infos, err := d.Devices()
	for _, info := range infos {
		cards = append(cards, card{Info: info, open: func() (*Backend, error) {
			device, err := d.Open(info.Index, compiled.HIP())
			if err != nil {
				return nil, err
			}
			return checked(HIP, device, device.Identity())
		}})
	}
	return cards, err
}

// vulkanCards lists the fastest kinds of device first.
func vulkanCards() (cards []card, err error) {
	d, err := vulkan.Load(library(Vulkan))
	if err != nil {
		return nil, err
	}
	candidates, err := d.Devices()
	if err == nil && len(candidates) == 0 {
		err = fmt.Errorf("the Vulkan loader reports %w", gpu.ErrNoCard)
	}
	slices.SortStableFunc(candidates, func(a, b vulkan.Candidate) int { return int(a.Kind - b.Kind) })
	for _, c := range candidates {
		cards = append(cards, card{Info: c.Info, software: c.Kind == vulkan.Software, hidden: hidden(c.Vendor), open: func() (*Backend, error) {
			return checkedVulkan(d.Open(c.Index, compiled.Vulkan()))
		}})
	}
	return cards, err
}

// AdoptVulkan opens the Vulkan back end on the caller's own device.
func AdoptVulkan(h vulkan.Handles) (*Backend, error) {
	return checkedVulkan(vulkan.Adopt(library(Vulkan), h, compiled.Vulkan()))
}

func checkedVulkan(device *vulkan.Device, err error) (*Backend, error) {
	if err != nil {
		return nil, err
	}
	return checked(Vulkan, device, device.Identity()+compiled.VulkanVersion)
}
