package model_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"trialbot/internal/model"
	"trialbot/internal/model/modeltest"
	"trialbot/internal/profile"
)

var task = model.Task{Name: "write", Instructions: "Write SQL.", Reply: model.Object(
	model.Field{Name: "why", Type: model.List(model.String)}, model.Field{Name: "sql", Type: model.String})}

func ask(ctx context.Context, t *testing.T, config model.Config) (string, model.Usage, error) {
	t.Helper()
	client, err := model.New(config)
	if err != nil {
		t.Fatal(err)
	}
	var reply struct{ SQL string }
	usage, err := model.Ask(ctx, client, task, &reply, model.NewFilter(&profile.Profile{}).Gate("how many <b>?").Question("Question"))
	return reply.SQL, usage, err
}

// contract runs a test on both clients.
func contract(t *testing.T, test func(*testing.T, model.Protocol)) {
	for _, p := range modeltest.Protocols {
		t.Run(string(p), func(t *testing.T) { test(t, p) })
	}
}

// inTurn gives the responses one by one, and then the last.
func inTurn(responses ...modeltest.Response) func(modeltest.Call) modeltest.Response {
	var n atomic.Int32
	return func(modeltest.Call) modeltest.Response { return responses[min(int(n.Add(1)), len(responses))-1] }
}

var good = modeltest.Response{Text: `{"sql": "SELECT 1"}`}

func TestAReplyIsDecodedAndCounted(t *testing.T) {
	contract(t, func(t *testing.T, p model.Protocol) {
		for _, text := range []string{good.Text, "<think>{so}</think>\n```json\n" + good.Text + "\n```"} {
			s := modeltest.New(t, inTurn(modeltest.Response{Text: text}))
			sql, usage, err := ask(t.Context(), t, s.Config(p))
			if err != nil || sql != "SELECT 1" || usage.Calls != 1 || usage.PromptChars != 35 || usage.PromptTokens == 0 || usage.ReplyTokens == 0 {
				t.Fatalf("%q, %+v, %v", sql, usage, err)
			}
			if c := s.Calls()[0]; c.System != task.Instructions || c.User != "Question:\n\"how many <b>?\"" || !c.Wants("why") {
				t.Errorf("the server got %+v", c)
			}
		}
	})
}

func TestFailuresAreToldApart(t *testing.T) {
	type response = modeltest.Response
	cases := map[string]struct {
		responses []response
		want      model.Kind
		requests  int
	}{
		"silent block":    {[]response{{Blocked: true}}, model.Blocked, 1},
		"cut off":         {[]response{{Text: good.Text, Truncated: true}}, model.Truncated, 1},
		"cut off, empty":  {[]response{{Truncated: true}}, model.Truncated, 1},
		"prose":           {[]response{{Text: "Gladly!"}}, model.Malformed, 1},
		"wrong type":      {[]response{{Text: `{"sql": 7}`}}, model.Malformed, 1},
		"no candidate":    {[]response{{Raw: `{}`}}, model.Malformed, 1},
		"a web page":      {[]response{{Raw: `<html>Sign in</html>`}}, model.Malformed, 1},
		"endless":         {[]response{{Text: good.Text + strings.Repeat(" ", 5<<20)}}, model.Malformed, 1},
		"bad request":     {[]response{{Status: 400, Text: "echo: how many"}}, model.Rejected, 1},
		"outage":          {[]response{{Status: 503, Text: "echo: how many"}}, model.Unavailable, 3},
		"short outage":    {[]response{{Status: 500}, {Status: 429}, good}, 0, 3},
		"long rate limit": {[]response{{Status: 429, RetryAfter: time.Minute}}, model.RateLimited, 1},
	}
	contract(t, func(t *testing.T, p model.Protocol) {
		for name, c := range cases {
			s := modeltest.New(t, inTurn(c.responses...))
			_, _, err := ask(t.Context(), t, s.Config(p))
			if model.KindOf(err) != c.want || (err == nil) != (c.want == 0) || len(s.Calls()) != c.requests {
				t.Errorf("%s: %v after %d requests", name, err, len(s.Calls()))
			}
			if err != nil && strings.Contains(err.Error(), "how many") {
				t.Errorf("%s: the error quotes the question: %v", name, err)
			}
		}
	})
}

func TestWrongSettingsAreNamed(t *testing.T) {
	contract(t, func(t *testing.T, p model.Protocol) {
		s := modeltest.New(t, inTurn(good))
		redirect := httptest.NewServer(http.RedirectHandler(s.URL+"/v1/chat/completions", http.StatusTemporaryRedirect))
		defer redirect.Close()
		dropping := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
		defer dropping.Close()
		for _, c := range []struct {
			change func(*model.Config)
			want   model.Kind
		}{
			{func(c *model.Config) { c.Key = "stale-secret" }, model.Unauthorized},
			{func(c *model.Config) { c.Model = "other" }, model.NotFound},
			{func(c *model.Config) { c.URL = redirect.URL }, model.NotFound},
			{func(c *model.Config) { c.URL = dropping.URL }, model.Unavailable},
		} {
			config := s.Config(p)
			c.change(&config)
			if _, _, err := ask(t.Context(), t, config); model.KindOf(err) != c.want || strings.Contains(err.Error(), config.Key) {
				t.Errorf("%+v gave %v", config, err)
			}
		}
		if len(s.Calls()) > 0 {
			t.Error("a request got through")
		}
	})
}

func TestTheServersDelayIsKept(t *testing.T) {
	contract(t, func(t *testing.T, p model.Protocol) {
		t.Parallel()
		s := modeltest.New(t, inTurn(modeltest.Response{Status: 429, RetryAfter: time.Second}, good))
		start := time.Now()
		if _, _, err := ask(t.Context(), t, s.Config(p)); err != nil || time.Since(start) < time.Second {
			t.Errorf("%v after %v", err, time.Since(start))
		}
	})
}

func TestAHangingModelIsGivenUp(t *testing.T) {
	contract(t, func(t *testing.T, p model.Protocol) {
		config := modeltest.New(t, inTurn(modeltest.Response{Hang: true})).Config(p)
		config.Timeout = 50 * time.Millisecond
		if _, _, err := ask(t.Context(), t, config); model.KindOf(err) != model.TimedOut {
			t.Errorf("at the deadline: %v", err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		s := modeltest.New(t, func(modeltest.Call) modeltest.Response {
			cancel()
			return modeltest.Response{Hang: true}
		})
		if _, _, err := ask(ctx, t, s.Config(p)); !errors.Is(err, context.Canceled) {
			t.Errorf("when cancelled: %v", err)
		}
	})
}

func TestTheLibrariesTakeNothingFromTheEnvironment(t *testing.T) {
	decoy := modeltest.New(t, inTurn(good))
	for name, value := range map[string]string{
		"OPENAI_API_KEY": modeltest.Key, "OPENAI_BASE_URL": decoy.URL + "/v1", "GOOGLE_API_KEY": modeltest.Key,
		"GOOGLE_GEMINI_BASE_URL": decoy.URL, "GOOGLE_VERTEX_BASE_URL": decoy.URL, "GOOGLE_GENAI_USE_VERTEXAI": "true",
		"GOOGLE_CLOUD_PROJECT": "p", "GOOGLE_CLOUD_LOCATION": "l", "GOOGLE_GENAI_API_VERSION": "v9",
	} {
		t.Setenv(name, value)
	}
	contract(t, func(t *testing.T, p model.Protocol) {
		config := modeltest.New(t, inTurn(good)).Config(p)
		if _, _, err := ask(t.Context(), t, config); err != nil || len(decoy.Calls()) > 0 {
			t.Errorf("%v, and %d requests went astray", err, len(decoy.Calls()))
		}
		config.Key = ""
		if client, err := model.New(config); err == nil {
			if _, err := model.Ask(t.Context(), client, task, new(any)); model.KindOf(err) != model.Unauthorized {
				t.Errorf("with no key: %v", err)
			}
		}
	})
}
