package fault

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Suggestion is " (did you mean NAME?)" for the name nearest to a mistyped one, or "" if none is near.
// Case and the kind of separator do not count, and a name is near to a large part of itself.
func Suggestion(typed string, names []string) string {
	const longest = 64
	plain := strings.NewReplacer("-", "", "_", "")
	if typed = strings.ToLower(plain.Replace(typed)); len(typed) > longest {
		return ""
	}
	best, least := "", float64(min(len(typed)/2, 2+len(typed)/8))+0.5
	for _, name := range names {
		other := plain.Replace(name)
		distance := float64(levenshtein.ComputeDistance(typed, other))
		if len(typed) >= 4 && strings.Contains(other, typed) {
			distance = min(distance, 1-float64(len(typed))/float64(len(other)))
		}
		if distance < least {
			best, least = name, distance
		}
	}
	if best == "" {
		return ""
	}
	return " (did you mean " + best + "?)"
}
