//go:build !linux

package cpu

import "github.com/edsrzf/mmap-go"

const mappingMode = mmap.RDWR

func adviseHugePages([]byte) {}
