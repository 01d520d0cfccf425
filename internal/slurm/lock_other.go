//go:build !unix || aix

package slurm

import "os"

// isHeldByAnother takes no lock on this system, so tasks that run at the same time may repeat some work.
func isHeldByAnother(*os.File) bool { return false }
