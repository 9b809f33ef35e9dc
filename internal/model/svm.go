package model

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// svm is a support vector regression.
type svm struct {
	kernel            string
	gamma, coef0, rho float64
	degree            float64
	weights           []float64
	vectors           [][]float64
}

func parseNumber(text string) (float64, error) {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, fmt.Errorf("%.40q is not a number", text)
	}
	return value, nil
}

// parseSVM reads libsvm's text format.
func parseSVM(text string, dimensions int) (*svm, error) {
	s := &svm{}
	var total float64
	numbers := map[string]*float64{"gamma": &s.gamma, "coef0": &s.coef0, "rho": &s.rho, "degree": &s.degree, "total_sv": &total}
	inVectors, stated := false, map[string]bool{}
	for number, line := range strings.Split(text, "\n") {
		var err error
		fields := strings.Fields(line)
		if len(fields) == 0 {
			continue
		}
		switch stated[fields[0]] = true; {
		case inVectors:
			err = s.addVector(fields, dimensions)
		case fields[0] == "SV":
			inVectors = true
		case len(fields) < 2:
			err = errors.New("a value is missing")
		case fields[0] == "svm_type" && !strings.HasSuffix(fields[1], "_svr"):
			err = errors.New("it is not a regression")
		case fields[0] == "kernel_type":
			s.kernel = fields[1]
		case numbers[fields[0]] != nil:
			*numbers[fields[0]], err = parseNumber(fields[1])
		}
		if err != nil {
			return nil, fmt.Errorf("line %d of the libsvm model: %w", number+1, err)
		}
	}
	if len(s.vectors) == 0 || float64(len(s.vectors)) != total {
		return nil, fmt.Errorf("the libsvm model has %d support vectors, and total_sv says %g", len(s.vectors), total)
	}
	parameters, known := kernelParameters[s.kernel]
	for _, name := range append([]string{"svm_type", "kernel_type", "rho"}, parameters...) {
		if !stated[name] {
			return nil, fmt.Errorf("the libsvm model lacks %s", name)
		}
	}
	switch {
	case !known:
		return nil, fmt.Errorf("kernel_type %.40q is not supported", s.kernel)
	case s.kernel != "linear" && s.gamma <= 0:
		return nil, fmt.Errorf("the libsvm model's gamma is %g, but must be above 0", s.gamma)
	}
	return s, nil
}

var kernelParameters = map[string][]string{
	"linear": nil, "rbf": {"gamma"}, "sigmoid": {"gamma", "coef0"}, "polynomial": {"gamma", "coef0", "degree"},
}

func (s *svm) addVector(fields []string, dimensions int) error {
	weight, err := parseNumber(fields[0])
	if err != nil {
		return err
	}
	vector := make([]float64, dimensions)
	for _, field := range fields[1:] {
		place, value, _ := strings.Cut(field, ":")
		i, err := strconv.Atoi(place)
		if err != nil || i < 1 || i > dimensions {
			return fmt.Errorf("%.40q does not name one of the %d features", field, dimensions)
		}
		if vector[i-1], err = parseNumber(value); err != nil {
			return err
		}
	}
	s.weights, s.vectors = append(s.weights, weight), append(s.vectors, vector)
	return nil
}

func (s *svm) predict(x []float64) (sum float64) {
	for i, vector := range s.vectors {
		sum += float64(s.weights[i] * s.similarity(x, vector))
	}
	return sum - s.rho
}

func (s *svm) similarity(x, vector []float64) (sum float64) {
	if s.kernel == "rbf" {
		for i, v := range vector {
			sum += float64((x[i] - v) * (x[i] - v))
		}
		return exp(-s.gamma * sum)
	}
	for i, v := range vector {
		sum += float64(x[i] * v)
	}
	switch s.kernel {
	case "polynomial":
		return math.Pow(float64(s.gamma*sum)+s.coef0, s.degree)
	case "sigmoid":
		return math.Tanh(float64(s.gamma*sum) + s.coef0)
	}
	return sum
}
