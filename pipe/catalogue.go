package pipe

import "slices"

// catalogue lists every stage, in the order of the help.
var catalogue = slices.Concat(
	prepareStages, vectorStages, spdStages, reducerStages, subspaceStages, cloudStages, cellStages, recenterStages,
	kernelStages, learnerStages, expansionStages, networkStages, autoStages,
)

// A Preset is a name for a chain of stages.
type Preset struct {
	Name  string `json:"name"`
	Chain string `json:"chain"`
	Help  string `json:"help"`
}

var presets = []Preset{
	{"none", "", "no stage at all, to compare with in braces"},
	{"pca-knn", "flat | pca(dim=30) | euclid | knn(k=5)", "the radar paper's nearest-neighbour baseline"},
	{"pca-locsvm16", "flat | pca(dim=30) | euclid | hermite(n=16, q=2) | svm(c=10)", "its smaller localized kernel"},
	{"pca-locsvm64", "flat | pca(dim=30) | euclid | hermite(n=64, q=18) | svm(c=10)", "its larger localized kernel"},
	{"gaussian-svd", "svd(rank=4) | svddist(power=2) | gauss(gamma=1) | svm(c=10)", "its Gaussian kernel on singular vectors and values; after yen(to=unit) it takes rank=3"},
	{"laplace-svd", "svd(rank=11) | svddist(power=1) | laplace(gamma=1) | svm(c=10)", "its Laplace kernel on them; after yen(to=unit) it takes rank=19"},
	{"grassmann-svd", "subspace(rank=5) | projection | gauss(gamma=0.2) | svm(c=10)", "its Grassmann kernel; after yen(to=unit) it takes rank=7"},
	{"arma-grassmann", "arma(dim=5, blocks=5) | projection | gauss(gamma=0.2) | svm(c=10)", "its Grassmann kernel for video"},
	{"euclid-svm", "flat | euclid | gauss | svm(c=10)", "its Euclidean baseline for video"},
	{"pca-emd", "cloud | pca(dim=10) | emd | knn(k=1)", "its baseline by the earth mover's distance between frames"},
	{"pca-hd", "cloud | pca(dim=10) | hausdorff | knn(k=1)", "the same by the Hausdorff distance"},
	{"tangent-lr", "tangent | logistic(c=1)", "the usual classifier of covariances; it follows cov or spd"},
}

// Presets lists the presets.
func Presets() []Preset { return slices.Clone(presets) }

// A Stage describes one stage of the notation.
type Stage struct {
	Name    string   `json:"name"`
	Role    string   `json:"role"`
	Takes   []string `json:"takes"`
	Gives   []string `json:"gives"` // for each of Takes
	Help    string   `json:"help"`
	Options []Option `json:"options"`
}

var roles = []string{"prepare", "make a point", "reduce or map", "distance", "kernel", "learn"}

// Stages lists the stages, by role.
func Stages() []Stage {
	var all []Stage
	for _, s := range catalogue {
		at := slices.IndexFunc(all, func(other Stage) bool { return other.Name == s.name })
		if at < 0 {
			at, all = len(all), append(all, Stage{Name: s.name, Role: roles[s.role()], Help: s.help, Options: append([]Option{}, s.options...)})
		}
		all[at].Takes, all[at].Gives = append(all[at].Takes, s.in.name), append(all[at].Gives, s.out.name)
	}
	slices.SortStableFunc(all, func(a, b Stage) int { return slices.Index(roles, a.Role) - slices.Index(roles, b.Role) })
	return all
}

// role is an index of roles.
func (s *stage) role() int {
	if at := slices.Index([]*kind{distances, kernelValues, scores}, s.out); at >= 0 {
		return 3 + at
	}
	switch {
	case s.out == arrays:
		return 0
	case s.in == arrays:
		return 1
	}
	return 2
}

// find returns the first row of that name which takes the kind, or any kind if in is nil.
func find(name string, in *kind) *stage {
	for _, s := range catalogue {
		if s.name == name && (in == nil || s.in == in) {
			return s
		}
	}
	return nil
}
