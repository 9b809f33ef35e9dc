package cuda

import (
	"unsafe"

	"github.com/vmaf-pipe/vmaf-pipe/gpu/dynlib"
)

const connectionsVariable = "CUDA_DEVICE_MAX_CONNECTIONS"

// LimitConnections asks the driver for two work queues to a card, unless the user has set their number.
// They are as fast as its usual eight, which take a twentieth of a second longer to open and more host memory.
//
// It is for a program that owns its process, to call first of all. It changes only
// the C library's environment, so that the ffmpeg that encodes does not inherit it.
func LimitConnections() {
	var setenv dynlib.Func
	if dynlib.Load("libc.so.6", map[string]*dynlib.Func{"setenv": &setenv}) != nil {
		return // only speed depends on it
	}
	const overwrite = 0
	name, value := []byte(connectionsVariable+"\x00"), []byte("2\x00")
	setenv.Call(uintptr(unsafe.Pointer(&name[0])), uintptr(unsafe.Pointer(&value[0])), overwrite)
}
