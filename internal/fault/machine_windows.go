package fault

import "golang.org/x/sys/windows"

// Windows has numbers of its own for what ofTheMachine lists.
func init() {
	ofTheMachine = append(ofTheMachine, windows.ERROR_TOO_MANY_OPEN_FILES, windows.ERROR_NOT_ENOUGH_MEMORY, windows.ERROR_OUTOFMEMORY,
		windows.ERROR_NO_SYSTEM_RESOURCES, windows.ERROR_IO_DEVICE, windows.ERROR_NETNAME_DELETED, windows.ERROR_UNEXP_NET_ERR,
		windows.ERROR_SEM_TIMEOUT, windows.WSAETIMEDOUT, windows.WSAENOTCONN, windows.WSAECONNRESET, windows.ERROR_DISK_FULL,
		windows.ERROR_HANDLE_DISK_FULL)
}
