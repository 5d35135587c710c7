// Package plan compiles a complete reading to readable SQL.
package plan

import (
	"errors"

	"trialbot/internal/profile"
	"trialbot/internal/reading"
)

// SQL compiles r. It fails where the reading has no one right query, such as an ambiguous join.
func SQL(p *profile.Profile, r *reading.Reading) (string, error) { return "", errors.ErrUnsupported }

// Predicate compiles a condition on one table, whose columns it qualifies with alias unless that is "".
func Predicate(c *reading.Condition, alias string) string { return "" }
