package data

import (
	"strings"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
)

func openNamed(t *testing.T, names string, opts Options) (*Set, error) {
	all := files{}
	for name := range strings.FieldsSeq(names) {
		all[name+".npy"] = npyFile(counting(2))
	}
	inFolder(t, all)
	return Open(t.Context(), ".", opts)
}

func TestTheHintedPatternGivesTheLabels(t *testing.T) {
	for _, c := range []struct{ files, pattern, want string }{
		{"_idle.0a _idle.7f up.1b up.2c", "{label}.*.npy", "_idle/ _idle/ up/ up/"},
		{"user1/up_1 user1/down_1 user2/up_1 user2/down_1", "{subject}/{label}_*.npy",
			"down/user1 up/user1 down/user2 up/user2"},
	} {
		hint := Must(openNamed(t, c.files, Options{})).LabelHint()
		if !strings.HasSuffix(hint, "--paths '"+c.pattern+"'") {
			t.Errorf("%s: the hint is %q", c.files, hint)
		}
		if got := described(Must(openNamed(t, c.files, Options{Paths: c.pattern})), Subject); got != c.want {
			t.Errorf("%s: got %q, want %q", c.files, got, c.want)
		}
	}
}

func TestNamesThatShowNoClassesGiveNoHint(t *testing.T) {
	for _, names := range []string{"take_1 take_2", "up_1 down_1", "1 2", "up/a_1 up/a_2 down/b_1 down/b_2"} {
		set := Must(openNamed(t, names, Options{}))
		if hint := set.LabelHint(); hint != "" || set.Notes != nil {
			t.Errorf("%s: the hint is %q, and the notes are %q", names, hint, set.Notes)
		}
	}
}

func TestEventsAreHinted(t *testing.T) {
	rows := strings.Repeat("0.5,0\n0.25,0\n0.75,0\n", 10)
	inFolder(t, files{"run.csv": []byte("Cz,Marker\n" + rows + "0.1,1\n" + rows + "0.2,2\n" + rows)})
	hint := Must(Open(t.Context(), ".", Options{})).LabelHint()
	if !strings.Contains(hint, "the events 1, 2") || !strings.Contains(hint, "--epoch") {
		t.Errorf("the hint is %q", hint)
	}
}

func TestFoldersOfPeopleAreNotQuietlyTakenForClasses(t *testing.T) {
	const pattern = "--paths '{subject}/{label}_*.npy'"
	const numbered = "804/up_1 804/down_1 805/up_1 805/down_1"
	_, err := openNamed(t, numbered, Options{})
	Refuses(t, err, pattern)
	if got := described(Must(openNamed(t, numbered, Options{Paths: "{label}/*"}))); got != "804 804 805 805" {
		t.Errorf("the numbered classes are %q", got)
	}
	set := Must(openNamed(t, "ann/up_1 ann/down_1 bo/up_1 bo/down_1", Options{}))
	if !strings.Contains(strings.Join(set.Notes, "\n"), pattern) {
		t.Errorf("the notes are %q", set.Notes)
	}
}
