package extractors

import (
	"fmt"
	"math"
	"slices"
)

// Scalers are the choices of an option that names a resample.Scaler.
var Scalers = []string{"nearest", "bilinear", "bicubic", "lanczos4"}

// kernelScales are the factors by which libvmaf lets a Gaussian be stretched.
var kernelScales = []float64{
	4.0 / 9, 0.5, 2.0 / 3, 0.711111, 0.74074, 1, 1.06667, 1.111111, 3.5 / 3, 1.25, 4.0 / 3,
	4.25 / 3, 1.4746, 1.5, 1.54, 1.6, 5.0 / 3, 2, 2.4, 3, 360.0 / 97,
}

// CheckKernelScale is the Check of a metric with an option that stretches its Gaussians.
func CheckKernelScale(option string) func(Options) error {
	return func(o Options) error {
		scale := o.Float(option)
		if !slices.ContainsFunc(kernelScales, func(allowed float64) bool { return math.Abs(scale-allowed) < 1e-3 }) {
			return fmt.Errorf("option %s is %g, but must be one of %.4g", option, scale, kernelScales)
		}
		return nil
	}
}
