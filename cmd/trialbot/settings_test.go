package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"trialbot/internal/testenv"
)

func TestTheSettingsPageListsEveryFlagAndVariable(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", "settings.md"))
	if err != nil {
		t.Fatal(err)
	}
	_ = kong.Visit(kong.Must(new(cli)).Model, func(node kong.Visitable, next kong.Next) error {
		if flag, ok := node.(*kong.Flag); ok && flag.Name != "help" {
			for _, name := range append([]string{"--" + flag.Name}, flag.Envs...) {
				if name != "-" && !strings.HasPrefix(name, "TRIALBOT_") && !strings.Contains(string(page), "`"+name+"`") {
					t.Errorf("docs/settings.md lacks %s", name)
				}
			}
		}
		return next(nil)
	})
}
