package client

import (
	"os"
	"slices"
	"strings"
)

// A plugin sees only what drivers and the loader read, so that no login reaches it by accident.
// docs/protocol.md repeats these lists.
var (
	allowedPrefixes = []string{
		"CUDA_", "NVIDIA_", "NV_", "OCL_ICD_", "OPENCL_", "GPU_", "HSA_", "HIP_", "ROCR_", "ROCM_", "AMD_", "POCL_", "RUSTICL_",
	}
	allowedNames = []string{
		"PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "HOME", "XDG_CACHE_HOME", "TMPDIR", "GODEBUG", "GOTRACEBACK",
		"SYSTEMROOT", "WINDIR", "TEMP", "TMP", "APPDATA", "LOCALAPPDATA", "USERPROFILE",
	}
)

func allowedEnvironment() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
		return !slices.Contains(allowedNames, name) &&
			!slices.ContainsFunc(allowedPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	})
}
