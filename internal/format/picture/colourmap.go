package picture

import (
	"encoding/hex"
	"errors"
	"image"
	"math"
	"sync"

	"github.com/subtend/subtend/nd"
)

type colour [3]int

// A colourMap has a colour for each of 256 levels.
type colourMap [256]colour

// colourMaps are those that spectrograms are commonly saved through, each given by evenly spaced colours.
var colourMaps = sync.OnceValue(func() (maps []*colourMap) {
	for _, stops := range []string{
		"0000800000ff0080ff00ffff80ff80ffff00ff8000ff0000800000", // MATLAB's jet
		"0000800000a40000c80000ed0000ff0020ff0040ff0060ff0080ff00a0ff00c0ff00e0fb16ffe130ffc749ffad63ff947dff7a97ff60b1ff46caff2ce4ff13feed00ffd000ffb200ff9400ff7700ff5900ff3b00ff1e00e80000c400009f0000800000", // matplotlib's jet
		"30123b392a734040a24456c7466be34680f64294ff37a8fa28bceb1ccdd818ddc21fe9af32f2984ef97d6dfe628bff4ba4fc3cb9f635cdec34dfdf37eecf3af8be39fdac34fe962bfb7e21f46617eb500edf3f08d02f05be2102a91601920b017a0403", // turbo
		"440154470d6048186a482374472d7b4537814240863e49893b528b375b8d33638d2f6b8e2c728e297a8e26828e23898e21918c1f988b1fa08822a78528ae8032b67a3fbc734ec36b5ec96270cf5784d44b98d83eaddc30c2df23d8e219ece51bfde725", // viridis
		"8000ff7019ff6032fe504afc4062fa3079f7208ef410a2f000b5eb10c6e620d5e130e1da40ecd450f4cc60fac570febc80ffb490feaba0faa1b0f397c0eb8dd0e082e0d377f0c46cffb360ffa055ff8c49ff763dff5f30ff4724ff2f18ff160bff0000", // rainbow
	} {
		rgb, _ := hex.DecodeString(stops) // they are all hexadecimal
		m := new(colourMap)
		for level := range m {
			stop, share := math.Modf(float64(level) / 255.0001 * float64(len(rgb)/3-1))
			for c := range 3 {
				m[level][c] = int(0.5 + (1-share)*float64(rgb[3*int(stop)+c]) + share*float64(rgb[3*int(stop)+3+c]))
			}
		}
		maps = append(maps, m)
	}
	return maps
})

func (m *colourMap) nearest(c colour) (level, square int) {
	square = math.MaxInt
	for k, other := range m {
		if d := (c[0]-other[0])*(c[0]-other[0]) + (c[1]-other[1])*(c[1]-other[1]) + (c[2]-other[2])*(c[2]-other[2]); d < square {
			level, square = k, d
		}
	}
	return level, square
}

func (c colour) spread() int { return max(c[0], c[1], c[2]) - min(c[0], c[1], c[2]) }

// undoColourMap replaces grey levels by the levels that a known map was given, if
// the colours lie on one. In grey, jet's weakest and strongest would look alike.
// Grey margins and axes become 0.
func undoColourMap(img image.Image, levels *nd.Matrix) error {
	const probes, grey = 300, 24
	at := func(i int) colour {
		r, g, b := colourAt(img, i%levels.Cols, i/levels.Cols)
		return colour{int(r >> 8), int(g >> 8), int(b >> 8)}
	}
	var colours []colour
	for k := range probes {
		if _, share := math.Modf(float64(k) * (math.Phi - 1)); at(int(share*float64(len(levels.Data)))).spread() > grey {
			colours = append(colours, at(int(share*float64(len(levels.Data)))))
		}
	}
	if len(colours) < probes*2/5 {
		return nil
	}
	var best *colourMap
	least := 28.0 // the mean distance that JPEG and smoothing leave
	for _, m := range colourMaps() {
		mean := 0.0
		for _, c := range colours {
			_, square := m.nearest(c)
			mean += math.Sqrt(float64(square)) / float64(len(colours))
		}
		if mean < least {
			best, least = m, mean
		}
	}
	if best == nil {
		return refuseRainbow(colours)
	}
	known := map[colour]float64{}
	for i := range levels.Data {
		c := at(i)
		if _, ok := known[c]; !ok && c.spread() > grey {
			level, _ := best.nearest(c)
			known[c] = eighths[level]
		}
		levels.Data[i] = known[c]
	}
	return nil
}

// refuseRainbow refuses pure hues from all around the wheel, as no photograph has and grey would scramble.
func refuseRainbow(colours []colour) error {
	pure, hues := 0, map[[3]bool]bool{}
	for _, c := range colours {
		if c.spread() > 200 {
			pure, hues[[3]bool{c[0] > c[1], c[1] > c[2], c[2] > c[0]}] = pure+1, true
		}
	}
	if len(hues) >= 5 && pure > len(colours)*9/10 {
		return errors.New("it was saved through an unknown colour map, which grey would scramble; save it in grey, or with jet, turbo or viridis")
	}
	return nil
}
