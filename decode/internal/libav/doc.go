// Package libav decodes in this process, through go-astiav and FFmpeg 8's
// libraries. It is empty without the build tag libav.
package libav
