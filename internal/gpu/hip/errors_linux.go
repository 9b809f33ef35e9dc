package hip

import (
	"runtime"

	"github.com/ebitengine/purego"
)

// loadErrorString binds hipGetErrorString, which returns a pointer and so is no dynlib.Func.
func loadErrorString(library string) (errorString func(int32) string, err error) {
	// The cause of a failure is kept by the thread that met it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	handle, err := purego.Dlopen(library, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return nil, err
	}
	address, err := purego.Dlsym(handle, "hipGetErrorString")
	if err != nil {
		return nil, err
	}
	purego.RegisterFunc(&errorString, address)
	return errorString, nil
}
