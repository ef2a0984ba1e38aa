//go:build unix

package report

import (
	"io/fs"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// hold keeps removeUnlessHeld from a file until the result is closed, or the process dies.
func hold(name string) (*os.File, error) {
	f, err := os.Open(name)
	if err == nil {
		_ = unix.Flock(int(f.Fd()), unix.LOCK_SH) // where there are no locks, nothing is removed either
	}
	return f, err
}

func removeUnlessHeld(name string) {
	f, err := os.OpenFile(name, os.O_RDWR, 0) // NFS locks only what is open for writing
	if err != nil {
		return
	}
	defer f.Close()
	if unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil {
		_ = os.Remove(name) // the next save tries again
	}
}

// inherit gives f the owner, group, mode and extended attributes of the file at path. On Linux those
// include its access list. Each is given as far as this user may, and some shares have none of them.
func inherit(f *os.File, path string, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok && f.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = f.Chown(-1, int(stat.Gid)) // only root may give a file away
	}
	_ = f.Chmod(old.Mode().Perm()) // undoes the umask
	const most = 64 << 10          // Linux's limit on the names, and on a value
	buf := make([]byte, most)
	n, err := unix.Listxattr(path, buf)
	if err != nil {
		return
	}
	for name := range strings.SplitSeq(string(buf[:n]), "\x00") {
		if n, err := unix.Getxattr(path, name, buf); err == nil {
			_ = unix.Fsetxattr(int(f.Fd()), name, buf[:n], 0)
		}
	}
}

// moveOver puts the held file in the place of path.
func moveOver(held *os.File, path string) error { return os.Rename(held.Name(), path) }
