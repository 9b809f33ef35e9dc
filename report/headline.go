package report

import (
	"slices"
	"strings"
)

func scoreKeys(info Info) (keys []string) {
	for _, m := range info.Models {
		keys = append(keys, m.Key)
	}
	return keys
}

// Headline returns the keys that a person is shown: the models' scores, and then all that is no part of one.
func Headline(info Info) []string {
	scores := scoreKeys(info)
	return append(scoreKeys(info), slices.DeleteFunc(slices.Clone(info.Keys), func(key string) bool {
		for _, score := range scores {
			if key == score || strings.HasPrefix(key, score+"_00") {
				return true
			}
		}
		return len(scores) > 0 && (strings.Contains(key, "integer_") || strings.HasPrefix(key, "speed_chroma_"))
	})...)
}
