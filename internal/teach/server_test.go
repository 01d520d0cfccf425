package teach

import (
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
)

func TestOnlyItsOwnPageIsAnswered(t *testing.T) {
	b := newBench(t, nil)
	handler := b.Handler()
	status := func(method, host, path, header, value string) int {
		r := httptest.NewRequest(method, path, strings.NewReader(`{"name": "wave"}`))
		r.Host = host
		r.Header.Set("Content-Type", "application/json")
		r.Header.Set(header, value)
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, r)
		return w.Code
	}
	const own = "127.0.0.1:7828"
	for _, c := range [][3]string{
		{"elsewhere.example:7828", "Origin", "http://elsewhere.example:7828"},
		{"localhost.elsewhere.example", "Accept", "*/*"},
		{"", "Accept", "*/*"},
		{own, "Origin", "http://elsewhere.example"},
		{own, "Origin", "http://127.0.0.1:8000"},
		{own, "Origin", "null"},
		{own, "Sec-Fetch-Site", "cross-site"},
		{own, "Sec-Fetch-Site", "same-site"},
	} {
		for path, method := range map[string]string{"/": "GET", "/api/live": "GET", "/api/add-class": "POST"} {
			if got := status(method, c[0], path, c[1], c[2]); got != http.StatusForbidden {
				t.Errorf("%s with %q gives %d", path, c, got)
			}
		}
	}
	if status("POST", own, "/api/add-class", "Content-Type", "text/plain") == http.StatusOK ||
		status("GET", own, "/api/add-class", "Accept", "*/*") == http.StatusOK || len(b.folder.Classes()) > 0 {
		t.Error("a form or a link can give a command")
	}
	for _, host := range []string{own, "localhost:9000"} {
		if got := status("POST", host, "/api/add-class", "Origin", "http://"+host); got != http.StatusOK {
			t.Errorf("its own page at %s gets %d", host, got)
		}
	}

	listener := Must(Listen(0))
	defer listener.Close()
	if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
		t.Errorf("it listens on %s", listener.Addr())
	}
}

func TestThePageNamesNoOtherSiteAndWritesNoMarkup(t *testing.T) {
	forbidden := regexp.MustCompile(`https?://|innerHTML|outerHTML|insertAdjacentHTML|document\.write`)
	for _, path := range Must(fs.Glob(embedded, "page/*")) {
		text := strings.ReplaceAll(string(Must(embedded.ReadFile(path))), `xmlns="http://www.w3.org/2000/svg"`, "")
		if found := forbidden.FindString(text); found != "" {
			t.Errorf("%s has %s", path, found)
		}
	}
}
