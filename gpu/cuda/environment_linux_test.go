package cuda

import (
	"os"
	"testing"
	"unsafe"

	"github.com/vmaf-pipe/vmaf-pipe/gpu/dynlib"
)

func TestOnlyTheDriverSeesTheLimitAndTheUsersOwnStays(t *testing.T) {
	var getenv dynlib.Func
	if err := dynlib.Load("libc.so.6", map[string]*dynlib.Func{"getenv": &getenv}); err != nil {
		t.Skip("needs glibc: ", err)
	}
	name := []byte(connectionsVariable + "\x00")
	for _, c := range []struct{ user, want string }{{"16", "16"}, {"", "2"}} {
		if t.Setenv(connectionsVariable, c.user); c.user == "" {
			_ = os.Unsetenv(connectionsVariable)
		}
		LimitConnections()
		driver := dynlib.GoString(dynlib.Pointer(getenv.Call64(uintptr(unsafe.Pointer(&name[0])))))
		if children := os.Getenv(connectionsVariable); driver != c.want || children != c.user {
			t.Errorf("with %q set, the driver sees %q and children %q", c.user, driver, children)
		}
	}
}
