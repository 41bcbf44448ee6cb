package cpu

import (
	"github.com/edsrzf/mmap-go"
	"golang.org/x/sys/unix"
)

// mappingMode is private, since Linux by default gives shared memory no huge pages.
const mappingMode = mmap.COPY

// adviseHugePages ignores a refusal, after which small pages serve.
func adviseHugePages(mapping []byte) { _ = unix.Madvise(mapping, unix.MADV_HUGEPAGE) }
