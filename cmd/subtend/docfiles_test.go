package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/subtend/subtend/internal/format/npy"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

// filesOfPage writes the files that the console blocks of a page speak of. Their values are noise.
var filesOfPage = map[string]func(docFolder){
	"data.md": func(d docFolder) {
		d.writeClips()
		d.writeLogs()
		d.writeRecordingsWithEvents()
		d.writeStacks()
	},
	"radar.md": docFolder.writeLongPoints,
	"teach.md": docFolder.writeTakes,
}

var (
	docPeople  = []string{"ann", "bo"}
	docClasses = []string{"wave", "push"}
)

type docFolder struct {
	dir string
	rng *rand.Rand
}

func (d docFolder) write(name, content string) {
	path := filepath.Join(d.dir, name)
	Must(0, os.MkdirAll(filepath.Dir(path), 0o777))
	Must(0, os.WriteFile(path, []byte(content), 0o666))
}

// lines joins n lines of text.
func lines(n int, line func(i int) string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(line(i) + "\n")
	}
	return text.String()
}

// row is three channels of text.
func (d docFolder) row(int) string {
	return fmt.Sprintf("%.3f,%.3f,%.3f", d.rng.NormFloat64(), d.rng.NormFloat64(), d.rng.NormFloat64())
}

func (d docFolder) noise(shape ...int) nd.Array {
	return nd.Real(Noise(d.rng, 1, Must(nd.Count(shape...))).Data, shape...)
}

func (d docFolder) writeNpy(name string, a nd.Array) {
	var file bytes.Buffer
	Must(0, npy.Write(&file, a, npy.Single))
	d.write(name, file.String())
}

// writeMAT writes a level 5 file of doubles. It takes each array's values to be in MATLAB's order.
func (d docFolder) writeMAT(name string, variables map[string]nd.Array) {
	const int8Type, int32Type, uint32Type, doubleType, matrixType, doubleClass = 1, 5, 6, 9, 14, 6
	element := func(kind uint32, values any) []byte {
		body := Must(binary.Append(nil, binary.LittleEndian, values))
		tag := Must(binary.Append(nil, binary.LittleEndian, []uint32{kind, uint32(len(body))}))
		return slices.Concat(tag, body, make([]byte, -len(body)&7))
	}
	file := fmt.Sprintf("%-124s\x00\x01IM", "MATLAB 5.0 MAT-file")
	for variable, a := range variables {
		var shape []int32
		for _, n := range a.Shape {
			shape = append(shape, int32(n))
		}
		file += string(element(matrixType, slices.Concat(element(uint32Type, []uint32{doubleClass, 0}),
			element(int32Type, shape), element(int8Type, []byte(variable)), element(doubleType, a.Re))))
	}
	d.write(name, file)
}

// alternating is a column of n labels, 1 and 2, which change after each run.
func alternating(n, run int) nd.Array {
	labels := make([]float64, n)
	for i := range labels {
		labels[i] = float64(1 + i/run%2)
	}
	return nd.Real(labels, n, 1)
}

// points is a radar's text for some frames, with four points in each.
func (d docFolder) points(first, frames int) string {
	return lines(4*frames, func(i int) string {
		x, y, z, speed := d.rng.Float64(), 1+d.rng.Float64(), d.rng.Float64(), d.rng.NormFloat64()
		return fmt.Sprintf("%d,%d,%.2f,%.2f,%.2f,%.2f,%d,52", first+i/4, i%4, x, y, z, speed, 10+d.rng.IntN(9))
	})
}

const pointsHeader = "frame,DetObj#,x,y,z,v,snr,noise\n"

func (d docFolder) writeClips() {
	const firstPoints = "148,0,0.02,1.31,-0.07,0.36,17,52\n148,1,0.04,1.34,-0.09,0.36,19,52\n"
	list := "path,label,subject\n"
	for k, class := range docClasses {
		for take := 1; take <= 3; take++ {
			d.write(fmt.Sprintf("by-class/%s/%d.csv", class, take), lines(40, d.row))
		}
		for p, person := range docPeople {
			d.write(fmt.Sprintf("by-person/%s/%s_01.csv", person, class), lines(40, d.row))
			d.write(fmt.Sprintf("points/%s/%s_01.csv", person, class), pointsHeader+firstPoints+d.points(149, 12))
			name := fmt.Sprintf("%s/00%d.npy", person, 1+(k+p)%2)
			d.writeNpy(name, d.noise(3, 40))
			list += name + "," + class + "," + person + "\n"
		}
	}
	d.write("list.csv", list)
}

func (d docFolder) writeLogs() {
	const firstRows = "time,ax,ay,az,activity\n0.00,0.02,0.11,9.79,sit\n0.02,0.03,0.10,9.81,sit\n"
	d.write("log.csv", firstRows+lines(1600, func(i int) string {
		return fmt.Sprintf("%.2f,%s,%s", float64(i+2)/50, d.row(i), []string{"sit", "walk"}[i/160%2])
	}))
	for _, person := range docPeople {
		d.write("emg/"+person+"/1.txt", lines(400, func(i int) string {
			return fmt.Sprintf("%s,%s,%.3f,%.3f,%d", d.row(i), d.row(i), d.rng.Float64(), d.rng.Float64(), i/100%2)
		}))
	}
	d.writeMAT("ninapro.mat", map[string]nd.Array{"emg": d.noise(2000, 3), "restimulus": alternating(2000, 200)})
}

// writeBrainVision writes 50 seconds at 20 Hz, with ten markers.
func (d docFolder) writeBrainVision(stem string) {
	base := filepath.Base(stem)
	d.write(stem+".vhdr", "Brain Vision Data Exchange Header File Version 1.0\n[Common Infos]\n"+
		"DataFile="+base+".eeg\nMarkerFile="+base+".vmrk\nDataFormat=ASCII\nDataOrientation=MULTIPLEXED\n"+
		"NumberOfChannels=3\nSamplingInterval=50000\n[Channel Infos]\nCh1=C3,,1\nCh2=Cz,,1\nCh3=C4,,1\n")
	d.write(stem+".eeg", strings.ReplaceAll(lines(1000, d.row), ",", " "))
	d.write(stem+".vmrk", "Brain Vision Data Exchange Marker File, Version 1.0\n[Marker Infos]\n"+
		lines(10, func(i int) string { return fmt.Sprintf("Mk%d=Comment,T%d,%d,1,0", i+1, 1+i%2, 20+90*i) }))
}

func (d docFolder) writeRecordingsWithEvents() {
	d.writeBrainVision("run")
	d.write("study/dataset_description.json", `{"Name": "tones"}`)
	d.write("study/participants.tsv", "participant_id\tgroup\nsub-1\tyoung\nsub-2\told\nsub-3\tyoung\nsub-4\told\n")
	d.write("study/task-tones_events.tsv", "onset\tduration\ttrial_type\n"+
		lines(4, func(i int) string { return fmt.Sprintf("%d\t1\t%s", 1+4*i, []string{"standard", "oddball"}[i%2]) }))
	for person := 1; person <= 4; person++ {
		for run := 1; run <= 2; run++ {
			d.writeBrainVision(fmt.Sprintf("study/sub-%d/eeg/sub-%[1]d_task-tones_run-%d_eeg", person, run))
		}
		d.write(fmt.Sprintf("muse/subject%d/1.csv", person), "time,TP9,AF7,AF8,Marker\n"+lines(300, func(i int) string {
			marker := map[int]int{10: 1, 60: 2}[i%100]
			return fmt.Sprintf("%.2f,%s,%d", float64(i)/50, d.row(i), marker)
		}))
	}
}

func (d docFolder) writeStacks() {
	d.writeNpy("x.npy", d.noise(10, 3, 40))
	d.write("y.csv", "label\n"+lines(10, func(i int) string { return docClasses[i%2] }))
	d.writeMAT("all.mat", map[string]nd.Array{"X": d.noise(10, 3, 40), "y": alternating(10, 1)})
	for _, person := range docPeople {
		d.writeMAT("people/"+person+".mat", map[string]nd.Array{"data": d.noise(40, 3, 6), "label": alternating(6, 1)})
	}
	d.write("features.csv", "participant,mean,peak,width,label\nP01,0.31,2.4,17,wave\n"+
		lines(20, func(i int) string { return fmt.Sprintf("P0%d,%s,%s", 1+i/10, d.row(i), docClasses[i%2]) }))
}

func (d docFolder) writeLongPoints() {
	d.write("monday.csv", pointsHeader+d.points(200, 250))
	d.write("tuesday.csv", pointsHeader+d.points(0, 60))
	d.write("cuts.csv", "path,start,end,label,subject\nmonday.csv,215,233,clap,ann\nmonday.csv,307,322,push,ann\n"+
		"monday.csv,350,368,clap,ann\nmonday.csv,400,418,push,ann\n")
}

func (d docFolder) writeTakes() {
	classes := append(slices.Clone(docClasses), "background")
	d.write("takes/manifest.csv", "path,label,subject,recording,rate,axes\n"+lines(9, func(i int) string {
		name := fmt.Sprintf("take-%04d.csv", i+1)
		d.write("takes/"+name, lines(40, d.row))
		return fmt.Sprintf("%s,%s,ann,%d,100,time channel", name, classes[i%3], i+1)
	}))
}
