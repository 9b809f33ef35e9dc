package plan

import (
	"fmt"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/internal/model"
)

// split cuts text at colons. A backslash keeps the colon after it.
func split(text string) (parts []string) {
	for _, part := range strings.Split(text, ":") {
		if n := len(parts); n > 0 && strings.HasSuffix(parts[n-1], `\`) {
			parts[n-1] = strings.TrimSuffix(parts[n-1], `\`) + ":" + part
		} else {
			parts = append(parts, part)
		}
	}
	return parts
}

// parseFeature reads "name" or "name=option=value:option=value".
func parseFeature(text string) (name string, options map[string]string, err error) {
	name, rest, found := strings.Cut(text, "=")
	options = map[string]string{}
	if !found {
		return name, options, nil
	}
	for _, part := range split(rest) {
		key, value, found := strings.Cut(part, "=")
		if !found {
			return "", nil, fmt.Errorf("%q is not of the form option=value", part)
		}
		options[key] = value
	}
	return name, options, nil
}

// modelSpec is the argument of --model.
type modelSpec struct {
	version, path, name          string
	enableTransform, disableClip bool
	overrides                    map[string]map[string]string // by extractor, then option
}

func parseModel(text string) (modelSpec, error) {
	spec := modelSpec{overrides: map[string]map[string]string{}}
	texts := map[string]*string{"version": &spec.version, "path": &spec.path, "name": &spec.name}
	flags := map[string]*bool{"enable_transform": &spec.enableTransform, "disable_clip": &spec.disableClip}
	for i, part := range split(text) {
		key, value, found := strings.Cut(part, "=")
		extractor, option, isOverride := strings.Cut(key, ".")
		switch {
		case flags[key] != nil:
			if found && value != "true" && value != "false" {
				return spec, fmt.Errorf("%s is %q, but must be true or false", key, value)
			}
			*flags[key] = value != "false"
		case found && texts[key] != nil:
			*texts[key] = value
		case found && isOverride:
			if spec.overrides[extractor] == nil {
				spec.overrides[extractor] = map[string]string{}
			}
			spec.overrides[extractor][option] = value
		case !found && i == 0 && strings.HasSuffix(key, ".json"):
			spec.path = key
		case !found && i == 0:
			spec.version = key
		default:
			return spec, fmt.Errorf("%q is none of version=, path=, name=, enable_transform, disable_clip and feature.option=", part)
		}
	}
	if (spec.version == "") == (spec.path == "") {
		return spec, fmt.Errorf("give either version= or path=, as in version=%s", model.Default)
	}
	if spec.version == "phone" {
		spec.version, spec.enableTransform = model.Default, true
	}
	return spec, nil
}
