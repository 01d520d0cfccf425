package catalogue

// A Preset is a name for a chain of stages.
type Preset struct {
	Name  string `json:"name"`
	Chain string `json:"chain"`
	Help  string `json:"help"`
}

// Presets lists them all. It must not be changed.
//
// The radar paper gives every sample the same weight, however uneven the classes, so its presets say balance=false.
// docs/papers.md lists where their constants differ from the paper's.
var Presets = []Preset{
	{
		Name: "none",
		Help: "no stage at all, to compare with in braces",
	},
	{
		Name:  "pca-knn",
		Chain: "flat | pca(dim=30) | euclid | knn(k=5, balance=false)",
		Help:  "the radar paper's nearest-neighbour baseline",
	},
	{
		Name:  "pca-locsvm16",
		Chain: "flat | pca(dim=30) | euclid | hermite(n=16, q=2) | svm(c=10, balance=false)",
		Help:  "its smaller localized kernel",
	},
	{
		Name:  "pca-locsvm64",
		Chain: "flat | pca(dim=30) | euclid | hermite(n=64, q=18) | svm(c=10, balance=false)",
		Help:  "its larger localized kernel",
	},
	{
		Name:  "gaussian-svd",
		Chain: "svd(rank=4) | svddist(power=2) | gauss(gamma=1) | svm(c=10, balance=false)",
		Help:  "its Gaussian kernel on singular vectors and values; after yen(to=unit) it takes rank=3",
	},
	{
		Name:  "laplace-svd",
		Chain: "svd(rank=11) | svddist(power=1) | laplace(gamma=1) | svm(c=10, balance=false)",
		Help:  "its Laplace kernel on them; after yen(to=unit) it takes rank=19",
	},
	{
		Name:  "grassmann-svd",
		Chain: "subspace(rank=5) | projection | gauss(gamma=0.2) | svm(c=10, balance=false)",
		Help:  "its Grassmann kernel; after yen(to=unit) it takes rank=7",
	},
	{
		Name:  "arma-grassmann",
		Chain: "arma(dim=5, blocks=5) | projection | gauss(gamma=0.2) | svm(c=10, balance=false)",
		Help:  "its Grassmann kernel for video",
	},
	{
		Name:  "euclid-svm",
		Chain: "flat | euclid | gauss | svm(c=10, balance=false)",
		Help:  "its Euclidean baseline for video",
	},
	{
		Name:  "pca-emd",
		Chain: "cloud | pca(dim=10) | emd | knn(k=1, balance=false)",
		Help:  "its baseline by the earth mover's distance between frames",
	},
	{
		Name:  "pca-hd",
		Chain: "cloud | pca(dim=10) | hausdorff | knn(k=1, balance=false)",
		Help:  "the same by the Hausdorff distance",
	},
	{
		Name:  "tangent-lr",
		Chain: "tangent | logistic(c=1)",
		Help:  "the usual classifier of covariances; it follows cov or spd",
	},
}
