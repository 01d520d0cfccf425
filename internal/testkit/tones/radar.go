package tones

import "github.com/subtend/subtend/nd"

// radarPipelines take points, range-Doppler frames or cubes.
var radarPipelines []string

// asRadarGives turns a signal into the kind of sample that a pipeline takes, if that is a radar's.
func asRadarGives(_ string, signal nd.Array) nd.Array { return signal }
