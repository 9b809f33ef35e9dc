package backend

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/cuda"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/hip"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/vulkan"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/compiled"
)

// driver is one way to reach cards.
type driver struct {
	name, title, note string
	// cards fails if there are none.
	cards func() ([]card, error)
	// files, if any, are patterns of which one matches wherever there is a card.
	files []string
}

// library is the one that the user has named in place of the system's, or "".
func library(name string) string { return os.Getenv("VMAF_" + strings.ToUpper(name) + "_LIBRARY") }

// promising spares a machine without a card the time and the memory that loading a driver takes.
func (d driver) promising() bool {
	return d.files == nil || library(d.name) != "" || slices.ContainsFunc(d.files, func(pattern string) bool {
		names, _ := filepath.Glob(pattern)
		return len(names) > 0
	})
}

type card struct {
	gpu.Info
	software bool
	open     func() (*Backend, error)
}

// drivers are in the order in which Auto tries them.
var drivers = []driver{
	{name: CUDA, title: "CUDA", cards: cudaCards},
	{name: HIP, title: "HIP", cards: hipCards, note: "this back end has not run on AMD hardware", files: []string{"/dev/kfd", "/dev/dxg"}},
	{name: Vulkan, title: "Vulkan", cards: vulkanCards, files: []string{"/dev/dri/renderD*", "/dev/nvidia*", "/dev/dxg", "/dev/mali*"}},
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
			return &Backend{Name: CUDA, DeviceName: info.Name, Device: gpu.NewCache(device), CUDA: device}, nil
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
		err = errors.New("the Vulkan loader reports no device")
	}
	slices.SortStableFunc(candidates, func(a, b vulkan.Candidate) int { return int(a.Kind - b.Kind) })
	for _, c := range candidates {
		cards = append(cards, card{Info: c.Info, software: c.Kind == vulkan.Software, open: func() (*Backend, error) {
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
