package main

import (
	"errors"
	"slices"
)

// aomCTC adds what a version of AOM's common test conditions measures.
func (s *settings) aomCTC(version string) error {
	major := 1 + slices.Index([]string{"v1.0", "v2.0", "v3.0", "v4.0", "v5.0", "v6.0", "v7.0"}, version)
	if major == 0 {
		return errors.New("the versions are v1.0 to v7.0")
	}
	const decibels = "enable_db=true:clip_db=true"
	ssim := "float_ssim=" + decibels
	if major >= 7 {
		ssim += ":scale=1"
	}
	s.Models = append(s.Models, "version=vmaf_v0.6.1:name=vmaf", "version=vmaf_v0.6.1neg:name=vmaf_neg")
	s.Features = append(s.Features, "psnr=reduced_hbd_peak=true:enable_apsnr=true:min_sse=0.5", "ciede", ssim, "float_ms_ssim="+decibels, "psnr_hvs")
	if major >= 3 {
		s.Features = append(s.Features, "cambi")
	}
	return nil
}

// netflixCTC adds what Netflix's common test conditions measure.
func (s *settings) netflixCTC(version string) error {
	if version != "v1.0" {
		return errors.New("the only version is v1.0")
	}
	s.Models = append(s.Models, "version=vmaf_4k_v0.6.1:name=vmaf", "version=vmaf_4k_v0.6.1neg:name=vmaf_neg")
	s.Features = append(s.Features, "psnr=enable_apsnr=true", "float_ssim=enable_db=true:clip_db=true", "cambi")
	return nil
}
