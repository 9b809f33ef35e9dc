package extractors

import "fmt"

// Given returns the options that are not at their defaults, as Parse takes them.
func (o Options) Given() map[string]string {
	given := map[string]string{}
	for _, option := range o.list {
		if value := o.values[option.Name]; value != option.Default {
			given[option.Name] = fmt.Sprint(value)
		}
	}
	return given
}
