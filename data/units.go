package data

import (
	"slices"

	"github.com/subtend/subtend/nd"
)

// A partition holds, for each sample, an earlier one of its part, or itself.
type partition []int

func (p partition) first(i int) int {
	for p[i] != i {
		p[i] = p[p[i]]
		i = p[i]
	}
	return i
}

func (p partition) join(i, j int) {
	a, b := p.first(i), p.first(j)
	p[max(a, b)] = min(a, b)
}

// nearCopies joins the samples that are near copies. To take linear time, it compares only those
// whose grain has the same signs in one of several bands, and only the latest of those.
func nearCopies(digests []Digest) partition {
	const bandPlaces, latest = 12, 32
	type bucket struct {
		family      uint64
		band, signs int
	}
	near := partition(nd.Range(len(digests)))
	buckets := map[bucket][]int{}
	for i := range digests {
		d := &digests[i]
		bands := grainPlaces / bandPlaces
		if d.Grain == [grainPlaces]int8{} {
			bands = 1
		}
		for band := 0; band < bands && *d != (Digest{}); band++ {
			key := bucket{family: d.Family, band: band}
			for k, level := range d.Grain[band*bandPlaces:][:bandPlaces] {
				if level > 0 {
					key.signs |= 1 << k
				}
			}
			others := buckets[key]
			for _, j := range others[max(0, len(others)-latest):] {
				if isNear(d, &digests[j]) {
					near.join(i, j)
				}
			}
			buckets[key] = append(others, i)
		}
	}
	return near
}

// copyUnits joins copies and near copies. Samples that make up most of their class are not
// near copies, however alike: they are a class with little noise, as a simulation gives.
func copyUnits(samples []Sample, digests []Digest) partition {
	type part struct {
		first int
		label string
	}
	near := nearCopies(digests)
	inClass, inPart := map[string]int{}, map[part]int{}
	for i, s := range samples {
		inClass[s.Label]++
		inPart[part{near.first(i), s.Label}]++
	}
	exact, _ := Originals(digests)
	units := partition(exact)
	for i, s := range samples {
		if first := near.first(i); 2*inPart[part{first, s.Label}] <= inClass[s.Label] {
			units.join(i, first)
		}
	}
	return units
}

// NearCopies counts the samples that nearly copy an earlier one, and are not identical to any.
func NearCopies(samples []Sample, digests []Digest) (count int) {
	units := copyUnits(samples, digests)
	for i := range units {
		if units.first(i) != i {
			count++
		}
	}
	_, copies := Originals(digests)
	return count - copies
}

// Units returns, for each sample, the first that must stay on its side of any split:
// through being a copy or a near copy, through overlapping, or through sharing a Source.
func Units(samples []Sample, digests []Digest) []int {
	units := sourceUnits(samples, digests)
	joinOverlaps(units, samples, digests)
	for i := range units {
		units[i] = units.first(i)
	}
	return units
}

// Overlapping counts the samples that only their values show to overlap an earlier one.
func Overlapping(samples []Sample, digests []Digest) int {
	return joinOverlaps(sourceUnits(samples, digests), samples, digests)
}

// sourceUnits joins copies, near copies, and the samples that share a Source.
func sourceUnits(samples []Sample, digests []Digest) partition {
	sources := make([]string, len(samples))
	for i, s := range samples {
		sources[i] = s.Source
	}
	return Joined(copyUnits(samples, digests), sources)
}

// joinOverlaps joins the samples of a class that share a landmark, as windows that were cut beforehand do, and
// counts the joins. Across classes it would chain a whole recording into one unit, and a wrong label is no leak.
func joinOverlaps(units partition, samples []Sample, digests []Digest) (joins int) {
	type key struct {
		landmark uint64
		label    string
	}
	first := map[key]int{}
	for i, s := range samples {
		for _, landmark := range digests[i].Landmarks {
			if landmark == 0 {
				continue
			}
			other, isShared := first[key{landmark, s.Label}]
			switch {
			case !isShared:
				first[key{landmark, s.Label}] = i
			case units.first(i) != units.first(other):
				units.join(i, other)
				joins++
			}
		}
	}
	return joins
}

// Joined returns units, as Units gives them, in which the samples that share a key are one unit too. "" is no key.
func Joined(units []int, keys []string) []int {
	joined := partition(slices.Clone(units))
	first := map[string]int{}
	for i, key := range keys {
		if other, ok := first[key]; ok && key != "" {
			joined.join(i, other)
		} else {
			first[key] = i
		}
	}
	for i := range joined {
		joined[i] = joined.first(i)
	}
	return joined
}
