package tones

// signalPipelines use the stages for EEG, EMG and motion.
var signalPipelines []string
