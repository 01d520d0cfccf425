package columns

import (
	"cmp"
	"slices"
)

// A Reason is the code for why a column is no signal. Models store it, so a code never changes. Its words may.
type Reason string

// The reasons that come from the user.
const (
	WhyLabels   Reason = "labels"
	WhySplit    Reason = "split"
	WhyUnpicked Reason = "unpicked"
)

const (
	whyLabelName   Reason = "label-name"
	whyMarkerName  Reason = "marker-name"
	whyClockName   Reason = "clock-name"
	whyNameAlone   Reason = "name-alone"
	whyCounterName Reason = "counter-name"
	whyLeadingName Reason = "leading-name"
	whyStepName    Reason = "step-name"
	whyGroupName   Reason = "group-name"
	whyEmpty       Reason = "empty"
	whyStamps      Reason = "stamps"
	whyRareWords   Reason = "rare-words"
	whyWords       Reason = "words"
	whyBeyond      Reason = "beyond"
	whyCounts      Reason = "counts"
	whyRises       Reason = "rises"
	whyUnix        Reason = "unix"
	whyHeld        Reason = "held"
	whyPulses      Reason = "pulses"
)

var sentences = map[Reason]string{
	WhyLabels:      "it holds the labels",
	WhySplit:       "the split goes by it",
	WhyUnpicked:    "it is not among the channels",
	whyLabelName:   "a label, by its name",
	whyMarkerName:  "a marker, by its name",
	whyClockName:   "a clock, by its name",
	whyNameAlone:   "a clock or a counter by its name, though its values go up and down",
	whyCounterName: "a counter, by its name",
	whyLeadingName: "a clock or a counter, by its name",
	whyStepName:    "the time between rows, by its name",
	whyGroupName:   "it says where a row came from, by its name",
	whyEmpty:       "it is empty",
	whyStamps:      "a clock, as it holds times",
	whyRareWords:   "a marker, as it has a word on a few rows",
	whyWords:       "it holds words",
	whyBeyond:      "it follows the channels that the file says it has",
	whyCounts:      "a counter, as it numbers the rows",
	whyRises:       "a clock, as it rises steadily",
	whyUnix:        "a clock, as it holds Unix times",
	whyHeld:        "a label or a setting, as it holds one value for long stretches",
	whyPulses:      "a marker, as it is idle but for brief codes",
}

// String gives the reason in words.
func (r Reason) String() string { return cmp.Or(sentences[r], string(r)) }

// UnmarshalText reads a code. Some models hold a sentence in its place, and one of those bears on how files are read.
func (r *Reason) UnmarshalText(text []byte) error {
	*r = Reason(text)
	if *r == "a label or a setting, as it holds one value for long stretches" {
		*r = whyHeld
	}
	return nil
}

// MayBeSignal reports whether the column was left out by its values alone, or by its name against its values.
func (c Column) MayBeSignal() bool {
	return slices.Contains([]Reason{whyCounts, whyRises, whyUnix, whyHeld, whyPulses, whyNameAlone}, c.Why)
}
