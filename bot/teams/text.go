package teams

import (
	"maps"
	"regexp"
	"strings"
	"sync"
)

// The styles of a run of text.
var (
	headline  = object{"weight": "Bolder", "size": "Medium"}
	bold      = object{"weight": "Bolder"}
	heading   = object{"weight": "Bolder", "size": "Small"}
	small     = object{"size": "Small"}
	subtle    = object{"size": "Small", "isSubtle": true}
	monospace = object{"size": "Small", "fontType": "Monospace"}
	alarm     = object{"weight": "Bolder", "color": "Attention"}
)

// runs is text as TextRuns, which unlike TextBlocks are never read as Markdown. They do expand
// {{DATE(…)}}, so a run ends between two braces.
func runs(text string, style object) (all []object) {
	for text != "" {
		end := len(text)
		if i := strings.Index(text, "{{"); i >= 0 {
			end = i + 1
		}
		run := object{"type": "TextRun", "text": text[:end]}
		maps.Copy(run, style)
		all, text = append(all, run), text[end:]
	}
	return all
}

// block is one RichTextBlock, or none for no runs.
func block(runs []object) []object {
	if len(runs) == 0 {
		return nil
	}
	return []object{{"type": "RichTextBlock", "spacing": "None", "inlines": runs}}
}

func paragraph(text string, style object) []object { return block(runs(text, style)) }

var markup = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("[*\\[\\]`~\\\\]|\\b_|_\\b|<[a-zA-Z/!]|\\{\\{+|://|(?i:www)\\.")
})

var lookalikes = strings.NewReplacer("*", "∗", "[", "［", "]", "］", "`", "'", "~", "∼", `\`, "＼", "_", "＿", "<", "‹", "{", "｛", ":", "∶", ".", "․")

// inert is for the few strings that cannot be runs, such as an option's title. Clients differ on
// escapes, so what could be markup is swapped for characters that look like it.
func inert(text string) string { return markup().ReplaceAllStringFunc(text, lookalikes.Replace) }
