package tones

// signalPipelines use the stages for EEG, EMG and motion.
var signalPipelines = []string{
	"notch(freq=3, rate=200) | reference(to=4) | bank(f1=16, f2=41, f3=70, width=10, rate=200) | " +
		"cov | csp(dim=3) | lda",
	"baseline(rate=100) | clip | crop(cols=96, left=0) | xdawn(dim=1) | erpcov(dim=1) | tangent | lda(shrink=0.5)",
	"resize(cols=32) | whiten(dim=3) | cov | tangent | lda",
	"duration(least=110, most=150) | dither | rocket(features=168) | standardize | euclid | gauss | ridge",
	"(peaks(resolution=2, rate=100) | flat | euclid | gauss) + (envelope | flat | euclid | gauss(weight=0.1)) | ridge",
}
