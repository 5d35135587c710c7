package teams

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"trialbot/bot"
)

const (
	secretCure = "make a client secret under the app registration's Certificates & secrets, and copy its Value, not its ID"
	tenantCure = "copy the Directory (tenant) ID from the app registration's Overview page"
)

// credential is the bot's own token for the Connector.
type credential struct {
	sync.Mutex
	*oauth2.Token
}

func (a *Adapter) accessToken(ctx context.Context) (string, error) {
	a.token.Lock()
	defer a.token.Unlock()
	if !a.token.Valid() {
		grant := clientcredentials.Config{
			ClientID: a.config.AppID, ClientSecret: a.config.AppSecret, TokenURL: a.config.TokenURL,
			Scopes: []string{a.config.Issuer + "/.default"}, AuthStyle: oauth2.AuthStyleInParams,
		}
		token, err := grant.Token(context.WithValue(ctx, oauth2.HTTPClient, a.client))
		if err != nil {
			return "", a.explainSignIn(err)
		}
		a.token.Token = token
	}
	return a.token.AccessToken, nil
}

// explainSignIn passes on only the code of Microsoft's message, whose text may quote what it was sent.
func (a *Adapter) explainSignIn(err error) error {
	refusal, answered := errors.AsType[*oauth2.RetrieveError](err)
	if answered {
		err = errors.New(refusal.Response.Status)
	}
	if !answered || refusal.ErrorCode == "" || refusal.Response.StatusCode >= http.StatusTooManyRequests {
		return fmt.Errorf("cannot get a Teams token from %s (%w); check the network, HTTPS_PROXY and --teams-token-url", a.config.TokenURL, err)
	}
	code := strings.TrimSpace(refusal.ErrorCode + " " + regexp.MustCompile(`^AADSTS\d+`).FindString(refusal.ErrorDescription))
	if refusal.ErrorCode == "invalid_client" {
		return fmt.Errorf("TEAMS_APP_SECRET is wrong or has expired (%s); %s", code, secretCure)
	}
	return fmt.Errorf("TEAMS_APP_ID or TEAMS_TENANT_ID was refused (%s); copy both from the app registration's Overview page", code)
}

// call makes one request to the Connector. service is a URL that a token has vouched for, and path
// follows /v3/conversations. This is the only place where the bot's token is sent.
func (a *Adapter) call(ctx context.Context, method, service, path string, body, result any) error {
	token, err := a.accessToken(ctx)
	if err != nil {
		return err
	}
	var content []byte
	if body != nil {
		content = encode(body)
	}
	header := http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
	err = a.do(ctx, method, strings.TrimSuffix(service, "/")+"/v3/conversations"+path, header, content, result)
	if refusedWith(err, http.StatusUnauthorized) {
		a.token.Lock()
		a.token.Token = nil
		a.token.Unlock()
	}
	return err
}

func pathOf(parts ...string) (path string) {
	for _, part := range parts {
		if part != "" {
			path += "/" + url.PathEscape(part)
		}
	}
	return path
}

// do makes one request, and puts its error in the terms of bot.Platform.
func (a *Adapter) do(ctx context.Context, method, address string, header http.Header, body []byte, result any) error {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return fmt.Errorf("%w: its address is malformed", bot.ErrUndeliverable)
	}
	if header != nil {
		request.Header = header
	}
	response, err := a.client.Do(request)
	if err != nil {
		return errors.Unwrap(err) // without the address: an upload's is a secret
	}
	defer response.Body.Close()
	content, err := io.ReadAll(io.LimitReader(response.Body, 16<<20))
	switch {
	case response.StatusCode == http.StatusTooManyRequests:
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		return &bot.RetryAfter{Wait: time.Duration(min(max(seconds, 1), 3600)) * time.Second}
	case response.StatusCode >= http.StatusMultipleChoices:
		var failure struct{ Error struct{ Code string } }
		_ = json.Unmarshal(content, &failure) // the code only adds to the status
		return &statusError{response.StatusCode, bot.Shorten(failure.Error.Code, 60)}
	case err != nil || result == nil || len(content) == 0:
		return err
	}
	return json.Unmarshal(content, result)
}

// statusError is an answer other than success.
type statusError struct {
	status int
	code   string
}

func (e *statusError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("status %d %s", e.status, e.code))
}

// Is tells the bot which failures are not worth another try. After a 401 it gets a new token.
func (e *statusError) Is(target error) bool {
	passing := []int{http.StatusUnauthorized, http.StatusRequestTimeout, http.StatusPreconditionFailed}
	return target == bot.ErrUndeliverable && e.status < http.StatusInternalServerError && !slices.Contains(passing, e.status)
}

func refusedWith(err error, status int) bool {
	refusal, ok := errors.AsType[*statusError](err)
	return ok && refusal.status == status
}

// encode leaves < and > as they are: escaped, each would take six characters of a card's room.
func encode(v any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		panic(err) // only strings, numbers, and maps and lists of them come here
	}
	return out.Bytes()
}
