package picture

import (
	"fmt"
	"image"
	"math"
	"slices"
)

// NoMap names the way to read pictures whose colours are those of things: as their brightness.
const NoMap = "none"

// Colours is a sample of the colours in some pictures, for Decide. Those that are nearly the same share a swatch,
// so that a floor or a backdrop, however much of a picture it fills, does not drown the rest.
type Colours struct {
	swatches []swatch
	places   map[colour]int // of each swatch, by its cell
}

type swatch struct {
	colour
	pixels int
}

// weight grows more slowly than a swatch's area, so that rare colours count, and stray ones do not decide.
func (s swatch) weight() float64 { return math.Sqrt(float64(s.pixels)) }

const (
	probes     = 2048 // pixels sampled from each picture
	swatchSide = 8    // of the cube of colours that a swatch stands for
)

func (all *Colours) add(s swatch) {
	cell := colour{s.colour[0] / swatchSide, s.colour[1] / swatchSide, s.colour[2] / swatchSide}
	at, seen := all.places[cell]
	if seen {
		all.swatches[at].pixels += s.pixels
		return
	}
	if all.places == nil {
		all.places = map[colour]int{}
	}
	all.places[cell] = len(all.swatches)
	all.swatches = append(all.swatches, s)
}

// sample adds a picture's colours, apart from that of its margins.
func (all *Colours) sample(img image.Image) {
	size := img.Bounds().Size()
	pixels := size.X * size.Y
	paper, share := paperOf(img)
	for k := range min(probes, pixels) {
		i := k
		if pixels > probes { // steps of the golden ratio fall in with no pattern of rows or columns
			_, place := math.Modf(float64(k) * math.Phi)
			i = int(place * float64(pixels))
		}
		c, visible := colourAt(img, i%size.X, i/size.X)
		if visible && !(share >= paperOnASide && c.isGrey() && c.isLike(paper)) {
			all.add(swatch{c, 1})
		}
	}
}

// AreGrey reports whether none of the colours has a hue.
func (all Colours) AreGrey() bool {
	return !slices.ContainsFunc(all.swatches, func(s swatch) bool { return !s.isGrey() })
}

// Decide names the colour map that a set's pictures were saved through, for ReadAs. That is NoMap for
// photographs, and "" if the pictures are all grey. A map that cannot be undone is an error.
func Decide(pictures []Colours) (string, error) {
	pictures = slices.DeleteFunc(slices.Clone(pictures), Colours.AreGrey)
	if len(pictures) == 0 {
		return "", nil
	}
	var pooled Colours
	for _, p := range pictures {
		for _, s := range p.swatches {
			pooled.add(s)
		}
	}
	m := pooled.colourMap()
	if m == nil && len(pictures) > 1 {
		m = commonestMap(pictures)
	}
	switch {
	case m != nil && m.cyclic:
		return "", fmt.Errorf("it was saved through %s, in which weak and strong look alike; %s", m.name, saveAgain)
	case m != nil:
		return m.name, nil
	case pooled.areRainbow():
		return "", fmt.Errorf("it was saved through an unknown colour map, which grey would scramble; %s", saveAgain)
	}
	return NoMap, nil
}

const saveAgain = "save it in grey, or with viridis, parula, turbo or jet"

// commonestMap serves a set that no one map explains. It returns nil unless half of the pictures show some map.
func commonestMap(pictures []Colours) (commonest *colourMap) {
	votes := map[string]int{}
	mapped := 0
	for _, p := range pictures {
		m := p.colourMap()
		if m == nil {
			continue
		}
		mapped++
		votes[m.name]++
		if commonest == nil || votes[m.name] > votes[commonest.name] {
			commonest = m
		}
	}
	if 2*mapped < len(pictures) {
		return nil
	}
	return commonest
}

// areRainbow reports pure hues from all round the wheel, as no photograph has.
func (all Colours) areRainbow() bool {
	const pureSpread, pureShare, fewestSextants = 200, 0.9, 5
	var coloured, pure float64
	sextants := map[[3]bool]bool{}
	for _, s := range all.swatches {
		if !s.isGrey() {
			coloured += float64(s.pixels)
		}
		if c := s.colour; c.spread() > pureSpread {
			pure += float64(s.pixels)
			sextants[[3]bool{c[0] > c[1], c[1] > c[2], c[2] > c[0]}] = true
		}
	}
	return len(sextants) >= fewestSextants && pure > pureShare*coloured
}

// mapToUndo returns the map to read the colours through, or nil for their brightness. That is the named map, which
// is their set's. If there is none yet, or they are plainly not of it, it is the one that they show by themselves.
func (all Colours) mapToUndo(name string) (*colourMap, error) {
	if name != "" {
		m, err := findColourMap(name)
		if err != nil {
			return nil, err
		}
		f := all.fit(m, foreignDistance)
		if all.AreGrey() && f.strays > mostStrays {
			return nil, nil // a grey picture that JPEG has tinted
		}
		if f.distance <= foreignDistance && !all.fitAnotherBetter(f) {
			return m, nil
		}
	}
	own, err := Decide([]Colours{all})
	switch {
	case err != nil:
		return nil, err
	case own != "" && own != NoMap:
		return findColourMap(own)
	case name != "":
		return nil, fmt.Errorf("its colours are not those of %s, as the others' are; save it as they were", name)
	}
	return nil, nil
}

// fitAnotherBetter reports whether the colours are plainly those of another map than the one fitted,
// though they come near it too, as hot's reds and yellows come near jet's.
func (all Colours) fitAnotherBetter(f fit) bool {
	const plainlyNearer = 0.5 // of the distance
	if f.distance <= exactDistance {
		return false
	}
	return slices.ContainsFunc(colourMaps, func(m *colourMap) bool {
		return m != f.colourMap && all.fit(m, plainlyNearer*f.distance).convinces()
	})
}
