package stream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"runtime"
	"strings"
	"time"

	"go.bug.st/serial"
)

// DefaultBaud is the speed of a serial port, unless another is given.
const DefaultBaud = 115200

var windowsPort = regexp.MustCompile(`(?i)^(\\\\\.\\)?COM\d+$`)

// isPort reports whether a name is that of a serial port. info is nil if there is no such file.
func isPort(name string, info fs.FileInfo) bool {
	if runtime.GOOS == "windows" {
		return windowsPort.MatchString(name)
	}
	return info != nil && info.Mode()&os.ModeCharDevice != 0 && name != os.DevNull
}

// isMissingDevice reports whether a name is like that of a port which is not plugged in. err is that of its Stat.
func isMissingDevice(name string, err error) bool {
	return errors.Is(err, fs.ErrNotExist) && (strings.HasPrefix(name, "/dev/tty") ||
		strings.HasPrefix(name, "/dev/cu.") || strings.HasPrefix(name, "/dev/serial/"))
}

// A port is a serial port, which may be unplugged and come back under the same name.
type port struct {
	name string
	mode serial.Mode // eight bits, no parity and one stop bit
	open serial.Port
}

var errUnplugged = errors.New("the port has gone")

func openPort(ctx context.Context, name string, baud int, d *decoder) (*Source, error) {
	if baud < 0 {
		return nil, fmt.Errorf("the baud rate cannot be %d", baud)
	}
	p := &port{name: name, mode: serial.Mode{BaudRate: cmp.Or(baud, DefaultBaud)}}
	if err := p.connect(); err != nil {
		return nil, fmt.Errorf("%s: %w", name, explainPort(err))
	}
	done := make(chan struct{})
	s := d.start(ctx, newQueue(true), func(ctx context.Context, emit emitter) error {
		defer close(done)
		return p.follow(ctx, d, emit)
	})
	s.done = done
	return s, nil
}

func (p *port) connect() (err error) {
	p.open, err = serial.Open(p.name, &p.mode)
	return err
}

func explainPort(err error) error {
	var code serial.PortErrorCode = -1
	if fault, isPortError := errors.AsType[*serial.PortError](err); isPortError {
		code = fault.Code()
	}
	switch {
	case errors.Is(err, fs.ErrNotExist), code == serial.PortNotFound:
		return errors.New("there is no such port; plug the device in, and check its name")
	case code == serial.PortBusy:
		return errors.New("another program has the port open; close that one, such as a serial monitor")
	case code == serial.PermissionDenied:
		return errors.New("you may not open the port; on Linux, join the group dialout")
	}
	return fmt.Errorf("it is no serial port, or cannot run at that baud rate: %w", err)
}

func (p *port) Read(buffer []byte) (int, error) {
	n, err := p.open.Read(buffer)
	if err != nil {
		return n, errUnplugged
	}
	return n, nil
}

// follow reads until ctx ends. Each time that the port comes back, the device may start with messages again.
func (p *port) follow(ctx context.Context, d *decoder, emit emitter) error {
	for {
		open := p.open
		keep := context.AfterFunc(ctx, func() { open.Close() }) // which ends a Read
		err := d.read(p, emit)
		keep()
		open.Close()
		if !errors.Is(err, errUnplugged) {
			return fmt.Errorf("%w. The port was read at %d baud; give another speed with --baud", err, p.mode.BaudRate)
		}
		if err := emit(news(Unplugged, "%s has been unplugged; waiting for it to come back", p.name)); err != nil {
			return err
		}
		const retry = 200 * time.Millisecond
		for isBack := false; !isBack; isBack = p.connect() == nil {
			select {
			case <-time.After(retry):
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		_ = emit(news(Resumed, "%s is back", p.name)) // if ctx has ended, the next Read says so
	}
}
