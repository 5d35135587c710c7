package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/alecthomas/kong"
)

// BeforeResolve lets each flag tagged `secret:""` be read from a file, as container platforms supply
// secrets: SLACK_BOT_TOKEN_FILE names a file that holds SLACK_BOT_TOKEN.
func (*cli) BeforeResolve(ctx *kong.Context) error {
	ctx.AddResolver(kong.ResolverFunc(secretFromFile))
	return nil
}

func secretFromFile(_ *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) {
	if !flag.Tag.Has("secret") {
		return nil, nil
	}
	for _, name := range flag.Envs {
		path := os.Getenv(name + "_FILE")
		if path == "" {
			continue
		}
		if os.Getenv(name) != "" {
			return nil, fmt.Errorf("both %s and %[1]s_FILE are set; keep one", name)
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s_FILE: %w", name, err)
		}
		secret := strings.TrimSpace(string(content))
		if secret == "" {
			return nil, fmt.Errorf("%s_FILE names an empty file; put the secret in %s", name, path)
		}
		return secret, nil
	}
	return nil, nil
}
