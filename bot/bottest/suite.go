package bottest

import "testing"

// Run runs the suite, each conversation on a new bot with the sample data set.
func Run(t *testing.T, start Start) { t.Skip("no conversations yet") }
