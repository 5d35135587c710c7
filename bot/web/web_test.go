package web

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"trialbot/bot/bottest"
)

func TestOnlyThePageItselfIsServed(t *testing.T) {
	page, err := New(t.Context(), bottest.NewBot(t), Config{People: []Person{{ID: "me"}}, Files: t.TempDir()})
	must(t, err)
	const say = `{"user": "me", "channel": "c", "thread": "t", "id": "1", "text": "help"}`
	for _, c := range []struct {
		request, host, header, body string
		want                        int
	}{
		{"GET /", "localhost:8080", "", "", 200},
		{"GET /", "[::1]:8080", "Sec-Fetch-Site: cross-site", "", 200},
		{"POST /api/say", "127.0.0.1:8080", "Origin: http://127.0.0.1:8080", say, 200},
		{"GET /", "other.example:8080", "", "", 403},
		{"GET /api/news", "localhost.other.example", "", "", 403},
		{"GET /api/news", "localhost:8080", "Sec-Fetch-Site: same-site", "", 403},
		{"POST /api/say", "localhost:8080", "Origin: http://localhost:9999", say, 403},
		{"POST /api/say", "localhost:8080", "Origin: null", say, 403},
		{"POST /api/say", "localhost:8080", "", `{"user": "nobody", "channel": "c"}`, 400},
		{"POST /api/say", "localhost:8080", "", strings.Replace(say, "help", strings.Repeat("x", 2<<20), 1), 400},
		{"GET /files/unknown", "localhost:8080", "", "", 404},
	} {
		method, path, _ := strings.Cut(c.request, " ")
		request := httptest.NewRequest(method, path, strings.NewReader(c.body))
		request.Host = c.host
		if name, value, ok := strings.Cut(c.header, ": "); ok {
			request.Header = http.Header{name: {value}}
		}
		response := httptest.NewRecorder()
		page.ServeHTTP(response, request)
		if response.Code != c.want || response.Header().Get("Content-Security-Policy") == "" {
			t.Errorf("%s to %s with %q: status %d, want %d with a policy", c.request, c.host, c.header, response.Code, c.want)
		}
	}
}

func TestLoopback(t *testing.T) {
	for host, want := range map[string]bool{"localhost": true, "127.0.0.1": true, "::1": true, "": false, "0.0.0.0": false, "::": false, "other.example": false} {
		if Loopback(host) != want {
			t.Errorf("Loopback(%q) is not %v", host, want)
		}
	}
}
