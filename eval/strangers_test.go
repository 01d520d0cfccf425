package eval

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/model"
	"github.com/subtend/subtend/internal/notation"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

// These benchmarks give the figures of docs/figures.md for adaptation and for unknown.

// A bench trains models on some samples of one public set, and tries them on others.
type bench struct {
	*testing.B
	*study
	genuine []int // all but the noise
	means   map[string][2]float64
}

var percentIf = map[bool]float64{true: 100}

const noiseLabel = "~noise" // it sorts last

// newBench adds to the set, for every second sample, one that has the same values in a random order.
func newBench(b *testing.B, set *data.Set, pipeline string) *bench {
	genuine := len(set.Samples)
	for i := 0; i < genuine; i += 2 {
		s, original := set.Samples[i], set.Samples[i]
		s.Label, s.Source = noiseLabel, ""
		s.Load = func(ctx context.Context) (nd.Array, error) {
			a, err := original.Load(ctx)
			a.Re, a.Surroundings = nd.Pick(a.Re, Rand(i).Perm(len(a.Re))), nil
			return a, err
		}
		set.Samples = append(set.Samples, s)
	}
	opts := Options{Seed: 1, keepsModel: true, Test: set.Subset(set.Samples[genuine:])}
	st := Must(newStudy(b.Context(), set.Subset(set.Samples[:genuine]), Must(notation.Parse(pipeline)), opts))
	st.classes = st.classes[:len(st.classes)-1]
	return &bench{b, st, nd.Range(genuine), map[string][2]float64{}}
}

func (b *bench) where(samples []int, keep func(i int) bool) []int {
	return slices.DeleteFunc(slices.Clone(samples), func(i int) bool { return !keep(i) })
}

// A trained model comes with the queries of the samples that were held out.
type trained struct {
	*model.Model
	queries map[int]model.Query
}

func (b *bench) train(train, heldOut []int) trained {
	f := Must(b.store.Fold(b.training(train), heldOut))
	choice, _, err := b.choose(b.Context(), f, b.specs, Must(b.planAndPrepare(b.Context(), train)))
	t := trained{Must(model.Train(b.Context(), f, Must(choice.Spec, err), b.describe())), map[int]model.Query{}}
	for k, recording := range Must(f.Recordings(t.Fitted())) {
		t.queries[heldOut[k]] = model.Query{Recording: recording, Texture: b.textures[heldOut[k]]}
	}
	return t
}

func (t trained) of(samples []int) (queries []model.Query) {
	for _, i := range samples {
		queries = append(queries, t.queries[i])
	}
	return queries
}

func (b *bench) add(name string, value float64) {
	b.means[name] = [2]float64{b.means[name][0] + value, b.means[name][1] + 1}
}

func (b *bench) report() {
	for name, mean := range b.means {
		b.ReportMetric(mean[0]/mean[1], name)
	}
}

// balanced is the balanced accuracy on some samples, in percent, after adapting to others without their labels.
func (b *bench) balanced(t trained, seen, test []int) float64 {
	m := t.Model
	if len(seen) > 0 {
		adapted, err := m.CalibrateOn(b.Context(), make([]data.Sample, len(seen)), t.of(seen))
		if !errors.Is(err, model.ErrAllUnknown) {
			m = Must(adapted, err)
		}
	}
	j := job{fold: fold{test: test}, trials: make([]trial, 1)}
	for _, p := range Must(m.Decide(b.Context(), t.of(test))) {
		j.trials[0].Scores = append(j.trials[0].Scores, p.Scores)
	}
	return 100 * meanRecall(b.confusion([]job{j}, 0))
}

func (b *bench) people() (own [][]int) {
	names, members := membersOf(b.groups, b.usable)
	for _, name := range names {
		own = append(own, members[name])
	}
	return own
}

func (b *bench) halves(samples []int, seed int) (first, second []int) {
	mixed := nd.Pick(samples, Rand(seed).Perm(len(samples)))
	return mixed[:len(mixed)/2], mixed[len(mixed)/2:]
}

func forStrangers(b *testing.B, run func(*bench)) {
	for _, name := range []string{"asl-radar", "mhomeges", "avletters"} {
		for size, pipeline := range map[string]string{"usual": "auto", "small": "auto(size=small)"} {
			b.Run(name+"/"+size, func(b *testing.B) {
				on := newBench(b, openPublic(b, name), pipeline)
				run(on)
				on.report()
			})
		}
	}
}

// Each person adapts on a part of one half of their samples, and is scored on all of the other half.
func BenchmarkAdaptingToOddUse(b *testing.B) {
	forStrangers(b, func(b *bench) {
		const draws = 3
		classes := len(b.classes)
		for person, own := range b.people() {
			t := b.train(b.where(b.genuine, func(i int) bool { return !slices.Contains(own, i) }), own)
			genuine := b.where(own, func(i int) bool { return b.class[i] < classes })
			noise := b.where(own, func(i int) bool { return b.class[i] == classes })
			for _, p := range Must(t.Decide(b.Context(), t.of(genuine))) {
				b.add("%genuine-unknown", percentIf[p.Unknown])
			}
			for draw := range draws {
				seen, test := b.halves(genuine, draws*person+draw)
				rng := Rand(draws*person + draw)
				order, before := rng.Perm(classes), b.balanced(t, nil, test)
				isAmong := func(i, first int) bool { return slices.Contains(order[:first], b.class[i]) }
				skewed := b.where(seen, func(i int) bool { return isAmong(i, max(1, classes/4)) || rng.IntN(10) == 0 })
				for name, some := range map[string][]int{
					"even": seen,
					"one":  b.where(seen, func(i int) bool { return isAmong(i, 1) }),
					"two":  b.where(seen, func(i int) bool { return isAmong(i, 2) }),
					"skew": skewed,
					"junk": slices.Concat(seen, noise[:min(len(noise), len(seen)/2)]),
				} {
					b.add(name, b.balanced(t, some, test)-before)
				}
			}
		}
	})
}

// Each person is left out together with two classes, one after the other.
func BenchmarkAnUntrainedClass(b *testing.B) {
	forStrangers(b, func(b *bench) {
		for person, own := range b.people() {
			for turn := range 2 {
				left := (2*person + turn) % len(b.classes)
				others := b.where(b.genuine, func(i int) bool { return !slices.Contains(own, i) && b.class[i] != left })
				t := b.train(others, own)
				known := b.where(own, func(i int) bool { return b.class[i] != left && b.class[i] < len(b.classes) })
				untrained := b.where(own, func(i int) bool { return b.class[i] == left })
				if len(untrained) == 0 {
					continue
				}
				var strangeness, distances [2][]float64
				for side, samples := range [][]int{untrained, known} {
					for _, p := range Must(t.Decide(b.Context(), t.of(samples))) {
						strangeness[side] = append(strangeness[side], p.Strangeness)
						distances[side] = append(distances[side], p.Distance)
						b.add([]string{"%untrained-unknown", "%known-unknown"}[side], percentIf[p.Unknown])
					}
				}
				b.add("AUC", auc(strangeness[0], strangeness[1]))
				b.add("AUC-of-distance", auc(distances[0], distances[1]))
				seen, test := b.halves(known, person)
				third := min(len(untrained), len(seen)/2)
				seen = slices.Concat(seen[:2*third], untrained[:third])
				b.add("a-third-untrained", b.balanced(t, seen, test)-b.balanced(t, nil, test))
			}
		}
	})
}

// Each person adapts on one sitting, and is scored on each of their others.
func BenchmarkAdaptingAcrossSittings(b *testing.B) {
	const musePaths = "subject{subject}/session{session}/*.csv"
	window, hop := data.Span{Length: 50}, data.Span{Length: 600}
	for name, opts := range map[string]data.Options{
		"myo":        {Paths: "{subject}-{session}/*.txt", LabelColumn: "9", Window: window, Hop: hop},
		"muse/SSVEP": {Paths: musePaths, Epoch: [2]float64{1, 3}, Events: map[string]string{"1": "30Hz", "2": "20Hz"}},
	} {
		b.Run(name, func(outer *testing.B) {
			set := Must(data.Open(outer.Context(), PublicData(outer, name), opts))
			defer set.Close()
			b := newBench(outer, set, "auto")
			sittings := Must(data.Column(b.samples, "session"))
			for _, own := range b.people() {
				own = b.where(own, func(i int) bool { return b.class[i] < len(b.classes) })
				t := b.train(b.where(b.genuine, func(i int) bool { return !slices.Contains(own, i) }), own)
				for _, p := range Must(t.Decide(b.Context(), t.of(own))) {
					b.add("%genuine-unknown", percentIf[p.Unknown])
				}
				names, members := membersOf(sittings, own)
				for k := 0; k < len(names) && len(names) > 1; k++ {
					name := names[k]
					test, other := members[name], members[names[(k+1)%len(names)]]
					b.add("unadapted", b.balanced(t, nil, test))
					b.add("on-the-same", b.balanced(t, test, test))
					b.add("on-another", b.balanced(t, other, test))
				}
			}
			b.report()
		})
	}
}
