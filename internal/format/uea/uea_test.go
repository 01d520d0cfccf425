package uea

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
)

const (
	series    = "@attribute t1 numeric\n@attribute t2 numeric\n"
	classLast = "@relation r\n" + series + "@attribute c {a,b}\n@data\n"
	relation  = "@attribute s relational\n" + series + "@end s\n"
	labelled  = "@classLabel true a b\n@data\n"
	stamped   = "@timeStamps true\n" + labelled
)

// An example is a file, and either its cases or a part of its error.
type example struct {
	name, text, want string
}

var arffExamples = []example{
	{"class last", classLast + "1,2,a\n3,4,?", "a:[2][1 2] :[2][3 4]"},
	{"class first", "@attribute gesture {1,2}\n" + series + "@data\n2,0.5,0.25", "2:[2][0.5 0.25]"},
	{"class in the middle", "@attribute x real\n@attribute g {a,b}\n@attribute y real\n@data\n1,b,2", "b:[2][1 2]"},
	{"numeric class by name", "@attribute Class integer\n" + series + "@data\n7,1,2", "7:[2][1 2]"},
	{"regression", series + "@attribute speed numeric\n@data\n1,2,0.50", "0.50:[2][1 2]"},
	{"string label", series + "@attribute g string\n@data\n1,2,walk fast", "walk fast:[2][1 2]"},
	{"nominal feature", "@attribute on {0,1}\n@attribute x real\n@attribute g {a,b}\n@data\n1,5,a", "a:[2][1 5]"},
	{
		"attributes that describe",
		"@attribute ID numeric\n@attribute g {a,b}\n@attribute at date 'yyyy-MM-dd HH'\n" + series +
			"@attribute subject {1,2}\n@data\n9,a,'2020-01-01 10',3,4,2",
		"a:[2][3 4]map[at:2020-01-01 10 id:9 subject:2]",
	},
	{
		"quotes, comments and capitals",
		"% about\r\n@RELATION 'r r'\r\n@ATTRIBUTE\t'x y'\tREAL % note\r\n" +
			"@Attribute \"the class\"{'it\\'s, 5%',\"?\"}\r\n" +
			"@DATA\r\n% none\r\n'1' , 'it\\'s, 5%' % note\r\n\r\n2,\"?\"\r\n",
		"it's, 5%:[1][1] ?:[1][2]",
	},
	{"blanks and weights", classLast + "1 2\ta\n3,4,b,{0.5}\n5,6,a,", "a:[2][1 2] b:[2][3 4] a:[2][5 6]"},
	{"sparse", classLast + "{1 5, 2 b}\n{0 3}, {2}\n{}", "b:[2][0 5] a:[2][3 0] a:[2][0 0]"},
	{"padding and gaps", classLast + "1,?,a\n?,2,b", "a:[1][1] b:[2][NaN 2]"},
	{"unpadded features", "@attribute w real\n@attribute h real\n@attribute c {a}\n@data\n1,?,a", "a:[2][1 NaN]"},
	{"relational", "@attribute c {a,b}\n" + relation + "@data\nb,\"1,2\\n3,?\"", "b:[2 2][1 2 3 NaN]"},
	{"relational with no label", relation + "@data\n'1,2\\n3,4'", ":[2 2][1 2 3 4]"},
	{"relational regression", relation + "@attribute y numeric\n@data\n'1,2',3", "3:[2][1 2]"},

	{"two classes", "@attribute p {a}\n@attribute q {b}\n" + series + "@data\n", `line 5: either "p" or "q" could be`},
	{"class or target", "@attribute p {a}\n" + series + "@attribute v real\n@data\n", `either "p" or "v" could be`},
	{"short row", classLast + "1,a", "line 6: it has 2 values for 3 attributes"},
	{"word for a number", classLast + "1,x,a", `line 6: attribute "t2": "x" is not a number`},
	{"open quote", classLast + "1,2,'a", "line 6: it opens a quote"},
	{"sparse past the end", classLast + "{3 1}", "from 0 to 2"},
	{"no data", series, "no line @data"},
}

var tsExamples = []example{
	{"plain", "# about\r@problemName p\r" + labelled + "1,2:3,4:a\r5:6:b", "a:[2 2][1 2 3 4] b:[2 1][5 6]"},
	{"missing last value", labelled + "1,2,?:4,5,6:a", "a:[2 3][1 2 NaN 4 5 6]"},
	{"padding", labelled + "1,NaN,?:4,5,?:a", "a:[2 2][1 NaN 4 5]"},
	{"missing channels", labelled + "?::1,2:?", ":[3 2][NaN NaN NaN NaN 1 2]"},
	{"regression", "@TargetLabel TRUE\n@DATA\n1, 2 : -0.5", "-0.5:[2][1 2]"},
	{"no labels", "@classLabel false\n@data\n1,2:3,4\n1,2:", ":[2 2][1 2 3 4] :[2][1 2]"},
	{"dates", stamped + "(2020-01-01 00:00:00,1),(2020-01-01 00:01:00,2):a", "a:[2][1 2]"},
	{"a time left out", stamped + "(0,1),(2,3):(0,4), (1,?), (2,6):b", "b:[2 3][1 NaN 3 4 NaN 6]"},

	{"other times", stamped + "(0,1),(1,2):(0,3),(5,4):a", `line 4: channel 2 has a value at "5"`},
	{"no stamps", stamped + "1,2:a", "write @timeStamps false"},
	{"no label", labelled + "1,2:3,4", "line 3: it has no label"},
	{"ragged", labelled + "1,2:3:a", "channel 2 has 1 values, and another has 2"},
	{"too few channels", "@dimensions 2\n" + labelled + "1,2:a", "@dimensions says 2"},
}

func checkExamples(t *testing.T, examples []example, isARFF bool) {
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			cases, err := Read(e.text, isARFF)
			if !strings.Contains(e.want, ":[") {
				Refuses(t, err, e.want)
				return
			}
			var got []string
			for _, c := range Must(cases, err) {
				text := fmt.Sprintf("%s:%v%v%v", c.Label, c.Values.Shape, c.Values.Re, c.Columns)
				got = append(got, strings.TrimSuffix(text, "map[]"))
			}
			if got := strings.Join(got, " "); got != e.want {
				t.Errorf("got %s, want %s", got, e.want)
			}
		})
	}
}

func TestARFF(t *testing.T) { checkExamples(t, arffExamples, true) }
func TestTS(t *testing.T)   { checkExamples(t, tsExamples, false) }

func TestImpliedValuesHaveALimit(t *testing.T) {
	const side = 12_000 // whose square is past the limit
	_, err := Read("@data\n"+strings.Repeat("1,", side)+"1"+strings.Repeat(":?", side), false)
	Refuses(t, err, "past the limit")
}

func FuzzRead(f *testing.F) {
	for _, e := range arffExamples {
		f.Add(e.text, true)
	}
	for _, e := range tsExamples {
		f.Add(e.text, false)
	}
	f.Fuzz(func(t *testing.T, text string, isARFF bool) {
		cases, _ := Read(text, isARFF)
		for _, c := range cases {
			if err := c.Values.CheckShape(); err != nil {
				t.Error(err)
			}
		}
	})
}
