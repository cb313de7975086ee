//go:build !linux

package storetest

import "os/exec"

func confine(*exec.Cmd) error { return nil }
