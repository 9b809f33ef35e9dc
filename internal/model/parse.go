package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// file is libvmaf's JSON format.
type file struct {
	Dict *struct {
		Type         string           `json:"model_type"`
		Norm         string           `json:"norm_type"`
		FeatureNames []string         `json:"feature_names"`
		Options      []map[string]any `json:"feature_opts_dicts"`
		Slopes       numbers          `json:"slopes"`
		Intercepts   numbers          `json:"intercepts"`
		Clip         numbers          `json:"score_clip"`
		Transform    *transform       `json:"score_transform"`
		Chroma       float64          `json:"chroma_correction_parameter"`
		Target       *target          `json:"conversion_target"`
		SVM          string           `json:"model"`
	} `json:"model_dict"`
}

// target is what both videos become before the model's features are computed.
type target struct {
	Colorspace  struct{ Range, Primaries, Trc, Matrix string }
	PixelFormat string `json:"pixel_format"`
	BitDepth    int    `json:"bit_depth"`
	Resolution  struct{ Display int }
}

// display returns the shorter side of the pictures, or 0 if there is no target.
func (t *target) display() (int, error) {
	const least, most = 2, 4320
	if t == nil {
		return 0, nil
	}
	c, side := t.Colorspace, t.Resolution.Display
	if c.Range != "limited" || c.Primaries != "bt2020" || c.Trc != "smpte2084" || c.Matrix != "ictcp" ||
		t.PixelFormat != "420" || t.BitDepth != 16 || side < least || side > most {
		return 0, fmt.Errorf("its conversion_target must be limited-range PQ ICtCp with BT.2020 primaries, 4:2:0 at 16 bits, for a display of up to %d lines", most)
	}
	return side, nil
}

// numbers is a list in which null does not pass for 0.
type numbers []float64

func (n *numbers) UnmarshalJSON(text []byte) error {
	if bytes.HasPrefix(text, []byte("[")) && bytes.Contains(text, []byte("null")) {
		return errors.New("a list of numbers holds null")
	}
	return json.Unmarshal(text, (*[]float64)(n))
}

// Parse reads a model, or a bootstrap collection of them, from libvmaf's JSON format.
func Parse(data []byte) (*Model, error) {
	var parts map[string]json.RawMessage
	data = bytes.TrimPrefix(data, []byte("\xef\xbb\xbf"))
	if err := json.Unmarshal(data, &parts); err != nil {
		return nil, fmt.Errorf("not a model in libvmaf's JSON format: %w", err)
	}
	if parts["0"] == nil {
		return parseOne(data)
	}
	m, err := parseOne(parts["0"])
	for i := 1; err == nil && parts[strconv.Itoa(i)] != nil; i++ {
		var member *Model
		if member, err = parseOne(parts[strconv.Itoa(i)]); err == nil {
			m.Bootstrap = append(m.Bootstrap, member)
		}
	}
	for key := range parts {
		if i, notNumber := strconv.Atoi(key); err == nil && notNumber == nil && i > len(m.Bootstrap) {
			err = fmt.Errorf("the collection lacks its model %d", len(m.Bootstrap)+1)
		}
	}
	return m, err
}

func parseOne(data []byte) (*Model, error) {
	var f file
	if err := json.Unmarshal(data, &f); err != nil {
		return nil, fmt.Errorf("not a model in libvmaf's JSON format: %w", err)
	}
	d := f.Dict
	switch {
	case d == nil:
		return nil, errors.New("not a model in libvmaf's JSON format: it has no model_dict")
	case d.Type != "" && !strings.HasSuffix(d.Type, "LIBSVMNUSVR"):
		return nil, fmt.Errorf("model_type %q is not supported", d.Type)
	case len(d.FeatureNames) == 0 || len(d.FeatureNames) > 64:
		return nil, errors.New("feature_names must list 1 to 64 features")
	case len(d.Options) != 0 && len(d.Options) != len(d.FeatureNames):
		return nil, errors.New("feature_opts_dicts must have an entry for each feature")
	case d.Clip != nil && (len(d.Clip) != 2 || d.Clip[0] >= d.Clip[1]):
		return nil, errors.New("score_clip must hold two numbers, the lower first")
	}
	m := &Model{clip: d.Clip, transform: d.Transform, score: rescaling{1, 0}, chromaFromLuma: d.Chroma}
	for i, name := range d.FeatureNames {
		feature := Feature{Name: name, Options: map[string]string{}, rescaling: rescaling{1, 0}}
		if i < len(d.Options) {
			for key, value := range d.Options[i] {
				feature.Options[key] = fmt.Sprint(value)
			}
		}
		m.Features = append(m.Features, feature)
	}
	var err error
	m.Display, err = d.Target.display()
	err = errors.Join(err, m.setRescaling(d.Norm, d.Slopes, d.Intercepts), m.transform.check(), m.findChromaFeatures())
	if err != nil {
		return nil, err
	}
	m.svm, err = parseSVM(d.SVM, len(m.Features))
	return m, err
}

func (m *Model) setRescaling(norm string, slopes, intercepts []float64) error {
	switch n := len(m.Features); {
	case norm == "":
		return errors.New("it lacks norm_type")
	case norm == "none":
		return nil
	case norm != "linear_rescale":
		return fmt.Errorf("norm_type %q is not supported", norm)
	case len(slopes) != n+1 || len(intercepts) != n+1:
		return errors.New("slopes and intercepts must each hold a number for the score and one for each feature")
	case slopes[0] == 0:
		return errors.New("the score's slope is 0")
	}
	m.score = rescaling{slopes[0], intercepts[0]}
	for i := range m.Features {
		m.Features[i].rescaling = rescaling{slopes[i+1], intercepts[i+1]}
	}
	return nil
}

func (m *Model) findChromaFeatures() error {
	named := func(part string) int {
		return slices.IndexFunc(m.Features, func(f Feature) bool { return strings.Contains(f.Name, part) })
	}
	if m.luma, m.chroma = named("adm3"), named("speed_chroma"); m.chromaFromLuma != 0 && min(m.luma, m.chroma) < 0 {
		return errors.New("chroma_correction_parameter needs the features adm3 and speed_chroma")
	}
	return nil
}
