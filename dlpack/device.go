package dlpack

import "fmt"

// DeviceType is a kind of memory, numbered as DLPack's DLDeviceType.
type DeviceType int32

// The kinds of memory that the CPU reads directly. A handle may carry any other.
const (
	CPU      DeviceType = 1
	CUDAHost DeviceType = 3  // host memory pinned by CUDA
	ROCmHost DeviceType = 11 // host memory pinned by ROCm
)

var deviceNames = map[DeviceType]string{
	CPU:      "cpu",
	2:        "cuda",
	CUDAHost: "cuda_host",
	4:        "opencl",
	7:        "vulkan",
	8:        "metal",
	9:        "vpi",
	10:       "rocm",
	ROCmHost: "rocm_host",
	12:       "ext_dev",
	13:       "cuda_managed",
	14:       "oneapi",
	15:       "webgpu",
	16:       "hexagon",
	17:       "maia",
	18:       "trn",
}

// String gives a name such as "cuda", or the number of a type that DLPack 1.3 does not define.
func (t DeviceType) String() string {
	if name, ok := deviceNames[t]; ok {
		return name
	}
	return fmt.Sprintf("device(%d)", int32(t))
}

// Device is where a tensor's memory lives.
type Device struct {
	Type DeviceType
	ID   int32
}

// String gives the type and the ID, as in "cuda:1".
func (d Device) String() string {
	return fmt.Sprintf("%v:%d", d.Type, d.ID)
}

// IsHost reports whether the memory is ordinary or pinned CPU memory. CUDA's
// managed memory is not: reading it safely needs a device synchronisation.
func (d Device) IsHost() bool {
	return d.Type == CPU || d.Type == CUDAHost || d.Type == ROCmHost
}
