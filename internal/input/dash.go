package input

import (
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

// This file reads the elements of ISO/IEC 23009-1 that say where the video's bytes are.

// dashLevel is an MPD, a Period, an AdaptationSet or a Representation. Each inherits from the one around it.
type dashLevel struct {
	ID          string `xml:"id,attr"`
	Total       string `xml:"mediaPresentationDuration,attr"`
	Start       string `xml:"start,attr"`
	Duration    string `xml:"duration,attr"`
	ContentType string `xml:"contentType,attr"`
	MimeType    string `xml:"mimeType,attr"`
	Bandwidth   int64  `xml:"bandwidth,attr"`
	Width       int    `xml:"width,attr"`
	Height      int    `xml:"height,attr"`

	BaseURL           []string
	ContentProtection []struct{}
	EssentialProperty []struct {
		Scheme string `xml:"schemeIdUri,attr"`
	}
	SegmentTemplate, SegmentList          *dashSegments
	Period, AdaptationSet, Representation []dashLevel
}

// dashSegments is a SegmentTemplate or a SegmentList.
type dashSegments struct {
	Media       string `xml:"media,attr"`
	Header      string `xml:"initialization,attr"`
	Timescale   uint32 `xml:"timescale,attr"`
	Duration    uint64 `xml:"duration,attr"`
	TimeOffset  uint64 `xml:"presentationTimeOffset,attr"`
	StartNumber *int64 `xml:"startNumber,attr"`

	Initialization *struct {
		URL   string `xml:"sourceURL,attr"`
		Range string `xml:"range,attr"`
	}
	Timeline []struct {
		Time     *uint64 `xml:"t,attr"`
		Duration uint64  `xml:"d,attr"`
		Repeat   int64   `xml:"r,attr"`
	} `xml:"SegmentTimeline>S"`
	SegmentURL []struct {
		URL   string `xml:"media,attr"`
		Range string `xml:"mediaRange,attr"`
	}
}

// representation is a Representation with all that it inherits, in one period.
type representation struct {
	dashSegments
	Variant
	kind, mimeType       string
	protected, trickMode bool
	base                 string
	length               time.Duration // of the period; 0 if unstated
}

func (r representation) within(l dashLevel) representation {
	r.Name, r.Bandwidth, r.Width, r.Height = l.ID, l.Bandwidth, cmp.Or(l.Width, r.Width), cmp.Or(l.Height, r.Height)
	r.kind, r.mimeType, r.protected = cmp.Or(l.ContentType, r.kind), cmp.Or(l.MimeType, r.mimeType), r.protected || l.ContentProtection != nil
	for _, property := range l.EssentialProperty {
		r.trickMode = r.trickMode || strings.HasSuffix(property.Scheme, "/trickmode")
	}
	if len(l.BaseURL) > 0 {
		r.base = relativeTo(r.base, strings.TrimSpace(l.BaseURL[0]))
	}
	if s := cmp.Or(l.SegmentTemplate, l.SegmentList); s != nil {
		r.Media, r.Header, r.Initialization = cmp.Or(s.Media, r.Media), cmp.Or(s.Header, r.Header), cmp.Or(s.Initialization, r.Initialization)
		r.Timescale, r.Duration = cmp.Or(s.Timescale, r.Timescale), cmp.Or(s.Duration, r.Duration)
		r.TimeOffset, r.StartNumber, r.SegmentURL = cmp.Or(s.TimeOffset, r.TimeOffset), cmp.Or(s.StartNumber, r.StartNumber), s.SegmentURL
		if s.Timeline != nil {
			r.Timeline = s.Timeline
		}
	}
	return r
}

func relativeTo(base, reference string) string {
	if IsURL(reference) {
		return reference
	} else if strings.HasPrefix(reference, "/") {
		return urlOrigin.FindString(base) + reference
	} else if reference == "" {
		return base
	}
	base, _, _ = strings.Cut(base, "?")
	return base[:strings.LastIndex(base, "/")+1] + reference
}

func (r representation) isVideo() bool {
	return !r.trickMode && strings.HasPrefix(cmp.Or(r.kind, r.mimeType), "video")
}

var (
	urlOrigin     = regexp.MustCompile(`^\w+://[^/]*`)
	isoDuration   = regexp.MustCompile(`^P(?:0Y)?(?:0M)?(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?)?$`)
	dashParameter = regexp.MustCompile(`\$(\w*)(?:%0(\d\d?)d)?\$`)
)

// parseISODuration returns 0 for what it cannot read.
func parseISODuration(text string) (total time.Duration) {
	if m := isoDuration.FindStringSubmatch(text); m != nil {
		for i, unit := range []time.Duration{24 * time.Hour, time.Hour, time.Minute, time.Second} {
			value, _ := strconv.ParseFloat(m[i+1], 64)
			total += time.Duration(math.Round(value * float64(unit)))
		}
	}
	return total
}

func parseDASH(text []byte, at place) (m manifest, err error) {
	var mpd dashLevel
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil } // names are ASCII in any of them
	if err := decoder.Decode(&mpd); err != nil {
		return m, fmt.Errorf("the manifest cannot be read: %v", err) //nolint:errorlint // its EOF is not a video's
	}
	var periods [][]representation
	var start time.Duration
	for i, period := range mpd.Period {
		start = cmp.Or(parseISODuration(period.Start), start)
		end := parseISODuration(mpd.Total)
		if i+1 < len(mpd.Period) {
			end = parseISODuration(mpd.Period[i+1].Start)
		}
		outer := representation{length: cmp.Or(parseISODuration(period.Duration), max(end-start, 0))}.within(mpd).within(period)
		var videos []representation
		for _, set := range period.AdaptationSet {
			for _, own := range set.Representation {
				if r := outer.within(set).within(own); r.isVideo() {
					videos = append(videos, r)
				}
			}
		}
		periods, start = append(periods, videos), start+outer.length
	}
	if len(periods) == 0 || len(periods[0]) == 0 {
		return m, errors.New("it has no video stream")
	}
	for i, r := range periods[0] {
		r.Name = fault.Name(cmp.Or(r.Name, strconv.Itoa(i)))
		m.add(r.Variant, func(context.Context) (media, error) { return joinPeriods(periods, i, at) })
	}
	return m, nil
}

// joinPeriods lists the segments of a rendition through all periods.
func joinPeriods(periods [][]representation, rendition int, at place) (m media, err error) {
	for _, videos := range periods {
		if len(videos) != len(periods[0]) {
			return m, errors.New("its periods have different renditions")
		}
		segments, err := videos[rendition].segments(at)
		if err != nil {
			return m, err
		} else if m.segments = append(m.segments, segments...); len(m.segments) > maxSegments {
			return m, errTooManySegments
		}
	}
	return m, nil
}

// span is the time of a segment, in units of the timescale.
type span struct{ start, length uint64 }

func (r representation) spans() (spans []span, err error) {
	now, end := r.TimeOffset, r.TimeOffset+uint64(r.length.Seconds()*float64(r.Timescale)+0.5)
	add := func(length uint64, count int64) {
		for ; count > 0 && len(spans) <= maxSegments; count-- {
			spans, now = append(spans, span{now, length}), now+length
		}
	}
	until := func(end, length uint64) int64 { return int64((max(end, now) - now + length - 1) / max(length, 1)) }
	for i, s := range r.Timeline {
		if s.Time != nil {
			now = *s.Time
		}
		if s.Repeat >= 0 {
			add(s.Duration, s.Repeat+1)
		} else if i+1 < len(r.Timeline) && r.Timeline[i+1].Time != nil {
			add(s.Duration, until(*r.Timeline[i+1].Time, s.Duration))
		} else {
			add(s.Duration, until(end, s.Duration))
		}
	}
	switch length := r.Duration; {
	case r.Timeline != nil:
	case r.SegmentURL != nil:
		add(length, int64(len(r.SegmentURL)))
	case r.Media == "":
		add(end-now, 1)
	case r.length == 0 || length == 0:
		return nil, errors.New("it does not say how many segments it has, as a live manifest may not")
	default:
		add(length, until(end, length))
	}
	if len(spans) > maxSegments {
		return nil, errTooManySegments
	} else if r.SegmentURL != nil && len(spans) != len(r.SegmentURL) {
		return nil, errors.New("its SegmentTimeline and its SegmentList differ in length")
	}
	return spans, nil
}

func (r representation) segments(at place) (segments []segment, err error) {
	if r.protected {
		return nil, errors.New("it is protected by DRM; score it before it is encrypted")
	}
	r.Timescale = cmp.Or(r.Timescale, 1)
	spans, err := r.spans()
	var header part
	if err == nil && r.Header != "" {
		header, err = r.part(at, r.expand(r.Header, 0, 0), "")
	} else if err == nil && r.Initialization != nil {
		header, err = r.part(at, r.Initialization.URL, r.Initialization.Range)
	}
	for i := 0; i < len(spans) && err == nil; i++ {
		s := segment{header: header, duration: time.Duration(float64(spans[i].length) / float64(r.Timescale) * float64(time.Second))}
		if r.SegmentURL != nil {
			s.part, err = r.part(at, r.SegmentURL[i].URL, r.SegmentURL[i].Range)
		} else {
			s.part, err = r.part(at, r.expand(r.Media, *cmp.Or(r.StartNumber, new(int64(1)))+int64(i), spans[i].start), "")
		}
		// The period's length is rounded, and includes the sound's.
		s.doubtful = i > 0 && r.Timeline == nil && r.Media != "" && r.length-time.Duration(i)*s.duration < 200*time.Millisecond
		segments = append(segments, s)
	}
	return segments, err
}

func (r representation) expand(template string, number int64, start uint64) string {
	return dashParameter.ReplaceAllStringFunc(template, func(parameter string) string {
		m := dashParameter.FindStringSubmatch(parameter)
		width, _ := strconv.Atoi(m[2])
		values := map[string]any{"": "$", "RepresentationID": r.Name, "Number": number, "Time": start, "Bandwidth": r.Bandwidth}
		return fmt.Sprintf("%0*v", width, values[m[1]])
	})
}

// part takes a range such as 0-99, or "".
func (r representation) part(at place, reference, byteRange string) (p part, err error) {
	if byteRange != "" {
		var last int64
		if _, err := fmt.Sscanf(byteRange, "%d-%d", &p.offset, &last); err != nil || p.offset < 0 || last < p.offset {
			return p, fmt.Errorf("it has the bad range %.40q", byteRange)
		}
		p.length = last - p.offset + 1
	}
	p.location, err = at.resolve(relativeTo(r.base, reference))
	return p, err
}
