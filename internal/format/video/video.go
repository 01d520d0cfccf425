// Package video reads video files as grey frames, through ffmpeg.
package video

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/subtend/subtend/nd"
)

// containers leaves out playlists, which could make ffmpeg open other files.
const containers = "mov,avi,matroska,mpeg,mpegts,asf,flv,ogg,yuv4mpegpipe"

var errNoFFmpeg = errors.New("reading a video needs ffmpeg 5.1 or later; install it, as with apt install ffmpeg")

// Read returns frames x height x width, from 0 to 1, with every frame once.
func Read(ctx context.Context, path string) (nd.Array, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cmd := exec.CommandContext(ctx, "ffmpeg", "-nostdin", "-v", "error", "-xerror",
		"-protocol_whitelist", "file", "-format_whitelist", containers, "-i", "file:"+path, "-map", "0:v:0",
		"-fps_mode", "passthrough", // no frame is repeated or dropped to keep a steady rate
		"-bsf:v", "setts=ts=N", // and two that fall on one tick of that rate are no error
		"-pix_fmt", "gray", "-f", "yuv4mpegpipe", "pipe:1")
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if errors.Is(err, exec.ErrNotFound) {
		return nd.Array{}, errNoFFmpeg
	}
	if err != nil {
		return nd.Array{}, err
	}
	frames, err := readFrames(bufio.NewReader(out))
	if err != nil {
		stop()
	}
	failure := cmd.Wait()
	if first, _, _ := strings.Cut(complaints.String(), "\n"); first != "" {
		return nd.Array{}, fmt.Errorf("ffmpeg cannot read it: %s", first)
	}
	return frames, cmp.Or(err, failure)
}

// readFrames parses YUV4MPEG2: a line of settings, and then each frame after a line of its own.
func readFrames(r *bufio.Reader) (a nd.Array, err error) {
	var width, height, frames, seconds int
	header, _ := r.ReadString('\n')
	if _, err := fmt.Sscanf(header, "YUV4MPEG2 W%d H%d F%d:%d", &width, &height, &frames, &seconds); err != nil {
		return a, errors.New("it has no frames")
	}
	var pixels bytes.Buffer
	a.Axes = nd.AxesOf(nd.Time, nd.Row, nd.Column)
	a.Shape, a.Rate = []int{0, height, width}, float64(frames)/float64(max(1, seconds))
	for _, err := r.ReadString('\n'); err == nil; _, err = r.ReadString('\n') {
		a.Shape[0]++
		if _, err := nd.Count(a.Shape...); err != nil {
			return a, fmt.Errorf("%w; scale it down or cut it first", err)
		}
		if _, err := io.CopyN(&pixels, r, int64(width*height)); err != nil {
			return a, err
		}
	}
	a.Re = make([]float64, pixels.Len())
	for i, v := range pixels.Bytes() {
		a.Re[i] = float64(v) / 255
	}
	return a, nil
}
