package teach

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"mime"
	"net"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"time"
)

//go:embed page
var embedded embed.FS

// contentPolicy has the browser load nothing from elsewhere, run no inline script, and show the page in no other.
const contentPolicy = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// contentTypes are stated, since some systems' tables call a script plain text.
var contentTypes = map[string]string{".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8"}

// Listen listens on the loopback address, and nowhere else. Port 0 means any that is free.
func Listen(port int) (net.Listener, error) {
	return net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
}

// Serve serves the page until ctx ends.
func (s *Session) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{Handler: s.Handler(), ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })() // Serve reports its end
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// Handler answers the page, and nobody else.
func (s *Session) Handler() http.Handler {
	page, _ := fs.Sub(embedded, "page") // it is there
	var sc scope
	mux := http.NewServeMux()
	mux.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) {
		if contentType := contentTypes[path.Ext(r.URL.Path)]; contentType != "" {
			w.Header().Set("Content-Type", contentType)
		}
		http.FileServerFS(page).ServeHTTP(w, r)
	})
	mux.HandleFunc("GET /api/state", func(w http.ResponseWriter, _ *http.Request) { reply(w, s.state(), nil) })
	mux.HandleFunc("GET /api/live", func(w http.ResponseWriter, _ *http.Request) { reply(w, s.live(&sc), nil) })
	mux.HandleFunc("GET /api/takes/{number}", servePicture(s.pictureOfTake))
	mux.HandleFunc("GET /api/answers/{number}", servePicture(s.pictureOfAnswer))
	mux.HandleFunc("POST /api/{command}", s.serveCommand)

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		if !isOurs(r) {
			http.Error(w, "teach answers only its own page; open the address that it printed", http.StatusForbidden)
			return
		}
		s.mu.Lock()
		s.lastSeen = time.Now()
		s.mu.Unlock()
		mux.ServeHTTP(w, r)
	})
}

// isOurs refuses a request that another site has made the browser send, or that came under a name which
// someone has pointed at this machine. The port may be any, as it is at the near end of an SSH tunnel.
func isOurs(r *http.Request) bool {
	host := (&url.URL{Host: r.Host}).Hostname()
	return slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, host) &&
		slices.Contains([]string{"", "http://" + r.Host}, r.Header.Get("Origin")) &&
		slices.Contains([]string{"", "none", "same-origin"}, r.Header.Get("Sec-Fetch-Site"))
}

func servePicture(draw func(context.Context, int) (*picture, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		number, _ := strconv.Atoi(r.PathValue("number")) // nothing has the number 0
		p, err := draw(r.Context(), number)
		reply(w, p, err)
	}
}

// serveCommand takes only JSON, which no form can send. It replies with the new state.
func (s *Session) serveCommand(w http.ResponseWriter, r *http.Request) {
	const mostBytes = 1 << 16
	run := commands[r.PathValue("command")]
	if run == nil {
		http.NotFound(w, r)
		return
	}
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
		http.Error(w, "a command is JSON", http.StatusUnsupportedMediaType)
		return
	}
	var c command
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, mostBytes)).Decode(&c)
	if err == nil {
		err = s.do(run, c)
	}
	reply(w, s.state(), err)
}

// reply sends a value, or else an error.
func reply(w http.ResponseWriter, value any, err error) {
	var body []byte
	if err == nil {
		body, err = json.Marshal(value)
	}
	w.Header().Set("Content-Type", "application/json")
	if err != nil {
		w.WriteHeader(http.StatusBadRequest)
		body, _ = json.Marshal(map[string]string{"error": err.Error()}) // a string never fails
	}
	_, _ = w.Write(body) // the page asks again
}
