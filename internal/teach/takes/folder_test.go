package takes

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/subtend/subtend/data"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/sim"
)

func motion(rng *rand.Rand) nd.Array {
	a := Noise(rng, 3, 40).Array()
	a.Axes, a.Rate = []nd.Axis{{Role: nd.Channel, Names: []string{"ax", "ay", "az"}}, {Role: nd.Time}}, 62.5
	return a
}

func open(t *testing.T, dir string) *Folder {
	f := Must(Open(dir))
	t.Cleanup(func() { f.Close() })
	return f
}

// reopen does what a restart does.
func reopen(f *Folder) {
	f.Close()
	*f = *Must(Open(f.dir))
}

// asEvalSees lists each sample of the folder, as it is read with no options.
func asEvalSees(t *testing.T, f *Folder) (rows []string) {
	if len(f.All()) == 0 {
		return nil
	}
	set := Must(data.Open(t.Context(), f.dir, data.Options{}))
	defer set.Close()
	for _, s := range set.Samples {
		first := Must(s.Read(t.Context())).Re[0]
		rows = append(rows, fmt.Sprint(s.Label, "/", s.Columns[data.Subject], "/", first))
	}
	return rows
}

func TestEveryKindIsReadWithNoOptions(t *testing.T) {
	simulated := Must(sim.Study{People: 1, Repeats: 1}.Takes())[0]
	unnamed := motion(Rand(1)).Between(0, 2)
	unnamed.Axes[0].Names = nil
	for name, c := range map[string]struct {
		sample nd.Array
		kind   data.Kind
	}{
		"named channels":           {motion(Rand(1)), data.Signal},
		"more channels than times": {unnamed, data.Signal},
		"iq":                       {simulated.Signal(), data.IQ},
		"points":                   {simulated.Points(), data.Points},
		"maps":                     {Must(simulated.RangeDoppler()), data.RangeDoppler},
		"cube":                     {simulated.Cube(), data.Chirps},
	} {
		t.Run(name, func(t *testing.T) {
			f := open(t, t.TempDir())
			take := Must(f.Add(Take{Class: "wave", Person: "ann"}, c.sample))
			set := Must(data.Open(t.Context(), f.dir, data.Options{}))
			defer set.Close()
			reading, _, err := set.Settle(t.Context())
			if err != nil || reading.Kind != c.kind || reading.Rate != c.sample.Rate {
				t.Errorf("it is read as %s at %g Hz, with %v", reading.Kind, reading.Rate, err)
			}
			got, want := Must(f.Read(t.Context(), take)).Standard(), c.sample.Standard()
			slices.Sort(got.Re) // the points of a frame have no order
			if !slices.Equal(got.Shape, want.Shape) || !slices.Equal(got.Re, slices.Sorted(slices.Values(want.Re))) {
				t.Errorf("it comes back as other values, in %s", got)
			}
		})
	}
}

func TestNamesStayText(t *testing.T) {
	names := []string{
		"=1+1", "+x", "-x", "-1", "'-1", "@a", "'=b", "'", "../../up", `C:\con`, `"a", b`, "a;=b;c", "a|b", "<b>é中</b>",
		"# note", "```", "NaN", "path", "a;",
	}
	f := open(t, t.TempDir())
	for _, name := range names {
		Must(f.Add(Take{Class: Must(Name(name, nil)), Person: name}, motion(Rand(1))))
		Must(0, os.WriteFile(filepath.Join(f.dir, ".draft-KILLED"), nil, 0o666))
		reopen(f)
	}
	for i, row := range asEvalSees(t, f) {
		if take := f.All()[i]; !strings.HasPrefix(row, names[i]+"/"+names[i]+"/") || take.Class != names[i] {
			t.Errorf("%q comes back as %q, and to eval as %q", names[i], take.Class, row)
		}
	}
	text := Must(os.ReadFile(filepath.Join(f.dir, manifestName)))
	for _, cell := range slices.Concat(Must(csv.NewReader(strings.NewReader(string(text))).ReadAll())...) {
		if strings.IndexAny(cell, "=+-@") == 0 && cell != "-1" {
			t.Errorf("a spreadsheet would run %q", cell)
		}
	}
	if entries := Must(os.ReadDir(f.dir)); len(entries) != len(names)+2 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestNamesThatAreRefused(t *testing.T) {
	for typed, why := range map[string]string{
		" \t": "type a name", "Wave": "too like", "01": "too like", "2.0": "another number",
		"a\x1b[2J": "control", "a\u202eb": "control", strings.Repeat("a", 61): "up to 60",
	} {
		_, err := Name(typed, []string{"wave", "1"})
		Refuses(t, err, why)
	}
	if got := Must(Name(" cafe\u0301 \n au lait", nil)); got != "café au lait" {
		t.Errorf("got %q", got)
	}
}

func TestUndoRetracesEveryChangeAcrossRestarts(t *testing.T) {
	Property(t, 3, func(t *testing.T, rng *rand.Rand) {
		f := open(t, t.TempDir())
		describe := func() string { return fmt.Sprint(f.Classes(), asEvalSees(t, f)) }
		var before []string
		numbers := map[int]bool{}
		for step := range 14 {
			before = append(before, describe())
			name, all := fmt.Sprint("class ", step), f.All()
			switch choice := rng.IntN(9); {
			case len(all) == 0 || choice < 4:
				take := Must(f.Add(Take{Class: fmt.Sprint("class ", rng.IntN(step+1)), Person: "ann"}, motion(rng)))
				if numbers[take.Number] {
					t.Errorf("two takes have had the number %d", take.Number)
				}
				numbers[take.Number] = true
			case choice == 4:
				Must(0, f.Delete(all[len(all)-1].Number))
			case choice == 5:
				Must(0, f.Relabel(all[0].Number, name, "bo"))
			case choice == 6:
				Must(0, f.RenameClass(all[0].Class, name))
			case choice == 7:
				Must(0, f.DeleteClass(all[0].Class))
			default:
				Must(0, f.AddClass(name))
			}
			reopen(f)
			if describe() == before[step] {
				t.Fatalf("%s changed nothing", f.Undoes())
			}
		}
		for _, want := range slices.Backward(before) {
			what := f.Undoes()
			Must(0, f.Undo())
			reopen(f)
			if got := describe(); got != want {
				t.Fatalf("after undoing %s:\ngot  %s\nwant %s", what, got, want)
			}
		}
		Refuses(t, f.Undo(), "nothing to undo")
	})
}

func TestEditsInASpreadsheetAreKept(t *testing.T) {
	f := open(t, t.TempDir())
	Must(f.Add(Take{Class: "wave", Person: "ann"}, motion(Rand(1))))
	Must(f.Add(Take{Class: "wave", Person: "ann"}, motion(Rand(2))))
	path := filepath.Join(f.dir, manifestName)
	const edited = "\ufeffPath;Label;subject;rate;axes;hand\r\ntake-0001.csv;push;bo;62,5;time channel;left\r\n"
	Must(0, os.WriteFile(path, []byte(edited), 0o666))
	Must(f.Add(Take{Class: "wave", Person: "ann"}, motion(Rand(3))))
	const want = "path,label,subject,recording,rate,axes,hand\n" +
		"take-0001.csv,push,bo,1,62.5,time channel,left\ntake-0003.csv,wave,ann,3,62.5,time channel,\n"
	if got := string(Must(os.ReadFile(path))); got != want {
		t.Errorf("the manifest is\n%s", got)
	}
}

func TestOtherFoldersAreLeftAlone(t *testing.T) {
	for file, why := range map[string]string{"notes.txt": "not a folder of takes", manifestName: "not a take"} {
		dir := t.TempDir()
		Must(0, os.WriteFile(filepath.Join(dir, file), []byte("path,label\n../mine.npy,wave\n"), 0o666))
		_, err := Open(dir)
		Refuses(t, err, why)
		if entries := Must(os.ReadDir(dir)); len(entries) != 1 {
			t.Errorf("it left %v", entries)
		}
		_, err = Open(filepath.Join(dir, file))
		Refuses(t, err, "not a folder of takes")
	}
	_, err := Open(open(t, t.TempDir()).dir)
	Refuses(t, err, "another subtend teach")
}
