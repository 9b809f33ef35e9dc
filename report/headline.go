package report

import (
	"slices"
	"strings"
)

// Headline returns the keys that a person is shown: the models' scores, and then all that is no part of one.
func Headline(keys, scores []string) []string {
	return append(slices.Clone(scores), slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		for _, score := range scores {
			if key == score || strings.HasPrefix(key, score+"_00") {
				return true
			}
		}
		return len(scores) > 0 && (strings.Contains(key, "integer_") || strings.HasPrefix(key, "speed_chroma_"))
	})...)
}
