package regular

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// createUnnamed fails on a file system without O_TMPFILE, such as NFS, and where /proc is not there to name the file by.
func createUnnamed(folder string) (*os.File, error) {
	if _, err := os.Stat("/proc/self/fd"); err != nil {
		return nil, err
	}
	return os.OpenFile(folder, os.O_WRONLY|unix.O_TMPFILE, 0o666)
}

func giveName(file *os.File, path string) error {
	return unix.Linkat(unix.AT_FDCWD, fmt.Sprint("/proc/self/fd/", file.Fd()), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
}
