package dlpack

import "fmt"

// DeviceType is a kind of memory, numbered as DLPack's DLDeviceType.
type DeviceType int32

// The kinds of memory in DLPack 1.3. A handle may carry any other number.
const (
	CPU         DeviceType = 1
	CUDA        DeviceType = 2
	CUDAHost    DeviceType = 3 // host memory pinned by CUDA
	OpenCL      DeviceType = 4
	Vulkan      DeviceType = 7
	Metal       DeviceType = 8
	VPI         DeviceType = 9
	ROCm        DeviceType = 10
	ROCmHost    DeviceType = 11 // host memory pinned by ROCm
	ExtDev      DeviceType = 12
	CUDAManaged DeviceType = 13
	OneAPI      DeviceType = 14
	WebGPU      DeviceType = 15
	Hexagon     DeviceType = 16
	MAIA        DeviceType = 17
	Trainium    DeviceType = 18
)

var deviceNames = [...]string{
	CPU:         "cpu",
	CUDA:        "cuda",
	CUDAHost:    "cuda_host",
	OpenCL:      "opencl",
	Vulkan:      "vulkan",
	Metal:       "metal",
	VPI:         "vpi",
	ROCm:        "rocm",
	ROCmHost:    "rocm_host",
	ExtDev:      "ext_dev",
	CUDAManaged: "cuda_managed",
	OneAPI:      "oneapi",
	WebGPU:      "webgpu",
	Hexagon:     "hexagon",
	MAIA:        "maia",
	Trainium:    "trn",
}

// String gives a name such as "cuda", or the number of a type that DLPack 1.3 does not define.
func (t DeviceType) String() string {
	if t >= 0 && int(t) < len(deviceNames) && deviceNames[t] != "" {
		return deviceNames[t]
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

// hasAddresses reports whether a data pointer of the device is known to be an
// address, to which an offset may be added, and not a token such as a cl_mem.
func (d Device) hasAddresses() bool {
	return d.Type == CUDA || d.Type == CUDAManaged || d.Type == ROCm
}
