//go:build !linux

package encode

import "os/exec"

func tie(*exec.Cmd) {}
