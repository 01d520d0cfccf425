package teach

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/sim"
	"github.com/subtend/subtend/stream"
)

// A performer is a simulated person at a simulated radar, who does what is being recorded, and otherwise anything.
type performer struct {
	session        *Session
	gesture, quiet func() (sim.Scene, bool)
	scene          nd.Array // what is left of the one under way
	asked          string   // the gesture that was last asked for
}

// anything is asked of the performer while nothing is being recorded.
const anything = ""

// Simulate returns a feed with no hardware behind it, and the function that ends it. It is called before Serve.
func (s *Session) Simulate() (source Source, stop func()) {
	study := sim.Study{People: 1, Repeats: 1, Seed: s.opts.Seed}
	gestures, _ := study.Feed(false) // the study is sound
	quiet, _ := study.Feed(true)
	p := &performer{session: s}
	s.isSimulated = true
	var stopGestures, stopQuiet func()
	p.gesture, stopGestures = iter.Pull(gestures)
	p.quiet, stopQuiet = iter.Pull(quiet)
	return p, func() {
		stopGestures()
		stopQuiet()
	}
}

func (p *performer) Next(context.Context) (stream.Piece, error) {
	const pieceLength = sim.Rate / 20
	asked := p.session.gestureAskedFor()
	if asked != p.asked && asked != anything {
		p.breakOff()
	}
	if len(p.scene.Re) == 0 {
		p.scene = p.begin(asked).Signal
	}
	p.asked = asked
	length := min(pieceLength, len(p.scene.Re))
	piece := nd.Array{Shape: []int{length}, Re: p.scene.Re[:length], Im: p.scene.Im[:length], Rate: sim.Rate}
	p.scene.Re, p.scene.Im = p.scene.Re[length:], p.scene.Im[length:]
	return stream.Piece{Array: piece.WithRoles(nd.Time), Length: length}, nil
}

// breakOff fades the scene out, since a sudden end would be taken for a movement.
func (p *performer) breakOff() {
	length := min(len(p.scene.Re), sim.Rate/10)
	p.scene.Re, p.scene.Im = p.scene.Re[:length], p.scene.Im[:length]
	for i := range length {
		gain := 1 - float64(i)/float64(length)
		p.scene.Re[i] *= gain
		p.scene.Im[i] *= gain
	}
}

func (p *performer) begin(asked string) sim.Scene {
	if asked == Background {
		scene, _ := p.quiet() // a feed never ends
		return scene
	}
	for {
		if scene, _ := p.gesture(); asked == anything || scene.Gesture == asked {
			return scene
		}
	}
}

// gestureAskedFor returns the simulated gesture that is named like the class being recorded.
// Classes with other names get the remaining gestures in turn, from the one that is least likely to be named later.
func (s *Session) gestureAskedFor() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.recorder == nil {
		return anything
	}
	class, free, others := s.recorder.like.Class, sim.Gestures(), []string(nil)
	for _, name := range s.classes() {
		at := slices.IndexFunc(free, func(gesture string) bool { return strings.EqualFold(gesture, name) })
		switch {
		case at < 0:
			others = append(others, name)
		case name == class:
			return free[at]
		default:
			free = slices.Delete(free, at, at+1)
		}
	}
	if class == Background || len(free) == 0 || !slices.Contains(others, class) {
		return Background
	}
	return free[len(free)-1-slices.Index(others, class)%len(free)]
}
