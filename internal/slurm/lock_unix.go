//go:build unix && !aix

package slurm

import (
	"os"

	"golang.org/x/sys/unix"
)

// isHeldByAnother tries to lock a file. The lock ends when the file is closed, or when the process is killed.
// On a file system without locks, no file is ever held.
func isHeldByAnother(file *os.File) bool {
	return unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) == unix.EWOULDBLOCK
}
