package input

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// This file reads the tags of RFC 8216 that say where the video's bytes are.

const hlsSignature = "#EXTM3U"

var (
	hlsAttribute = regexp.MustCompile(`([A-Z0-9-]+)=(?:"([^"]*)"|([^,]*))`)
	onlySound    = regexp.MustCompile(`(?i)^(\s*(mp4a|[ae]c-[34]|opus|flac|alac|dts|mh[am]1|stpp|wvtt)[^,]*,?)+$`)
)

// hlsLines yields each tag with its value, and each URI with the tag "".
func hlsLines(text []byte) iter.Seq2[string, string] {
	return func(yield func(tag, value string) bool) {
		for line := range bytes.Lines(text) {
			tag, value := "", string(bytes.TrimSpace(line))
			if strings.HasPrefix(value, "#") {
				tag, value, _ = strings.Cut(value, ":")
			}
			if tag+value != "" && !yield(tag, value) {
				return
			}
		}
	}
}

func hlsAttributes(list string) map[string]string {
	attributes := map[string]string{}
	for _, m := range hlsAttribute.FindAllStringSubmatch(list, -1) {
		attributes[m[1]] = m[2] + m[3]
	}
	return attributes
}

// parseMaster gives no variants for a media playlist.
func parseMaster(text []byte, at place) (m manifest, err error) {
	var stated map[string]string
	seen := map[string]bool{} // a variant is listed again for each group of sound tracks
	for tag, value := range hlsLines(text) {
		if tag == "#EXT-X-STREAM-INF" {
			stated = hlsAttributes(value)
		}
		if tag != "" || stated == nil || seen[value] || onlySound.MatchString(stated["CODECS"]) && stated["RESOLUTION"] == "" {
			continue
		}
		location, err := at.resolve(value)
		if err != nil {
			return m, err
		}
		v := Variant{Name: shortName(value)}
		v.Bandwidth, _ = strconv.ParseInt(stated["BANDWIDTH"], 10, 64)
		_, _ = fmt.Sscanf(stated["RESOLUTION"], "%dx%d", &v.Width, &v.Height) // it is optional
		seen[value] = true
		m.add(v, func(ctx context.Context) (media, error) {
			listed, err := loadMedia(ctx, location)
			if err != nil {
				err = fmt.Errorf("its variant %w", named(location, err))
			}
			return listed, err
		})
	}
	if stated != nil && len(m.variants) == 0 {
		return m, errors.New("it has no video stream")
	}
	return m, nil
}

func loadMedia(ctx context.Context, location string) (media, error) {
	f, err := Open(ctx, location)
	if err != nil {
		return media{}, err
	}
	defer f.Close()
	text, at, err := readText(f, location)
	if err != nil {
		return media{}, err
	}
	return mediaOf(f, location, text, at)
}

// mediaOf parses the media playlist that was read from f.
func mediaOf(f *File, location string, text []byte, at place) (media, error) {
	segments, ended, err := parseMedia(text, at)
	m := media{segments: segments}
	if !ended && (f.Regular != nil || f.remote != nil) {
		m.reload = func(ctx context.Context) (media, error) { return loadMedia(ctx, location) }
	}
	if f.Regular != nil {
		if stat, err := f.Regular.Stat(); err == nil {
			m.modified = stat.ModTime()
		}
	}
	return m, err
}

func parseMedia(text []byte, at place) (segments []segment, ended bool, err error) {
	var next segment
	var ownIV bool
	for tag, value := range hlsLines(text) {
		switch tag {
		case "#EXT-X-ENDLIST":
			ended = true
		case "#EXT-X-PLAYLIST-TYPE":
			ended = ended || value == "VOD"
		case "#EXT-X-MEDIA-SEQUENCE":
			next.sequence, err = strconv.ParseInt(value, 10, 64)
		case "#EXT-X-DISCONTINUITY":
			next.spliced = true
		case "#EXTINF":
			seconds, _, _ := strings.Cut(value, ",")
			next.duration, _ = time.ParseDuration(strings.TrimSpace(seconds) + "s") // it only labels the segment
		case "#EXT-X-BYTERANGE":
			err = next.setRange(value)
		case "#EXT-X-KEY":
			ownIV, err = next.setKey(hlsAttributes(value), at)
		case "#EXT-X-MAP":
			attributes := hlsAttributes(value)
			next.header = part{key: next.key, iv: next.iv}
			if next.header.location, err = at.resolve(attributes["URI"]); err == nil && attributes["BYTERANGE"] != "" {
				err = next.header.setRange(attributes["BYTERANGE"])
			}
		case "":
			if next.location, err = at.resolve(value); !ownIV {
				next.iv = [16]byte{}
				binary.BigEndian.PutUint64(next.iv[8:], uint64(next.sequence))
			}
			s := next
			if s.length == 0 {
				s.offset = 0
			}
			if segments = append(segments, s); len(segments) > maxSegments {
				err = errTooManySegments
			}
			next.sequence, next.offset, next.length, next.spliced = s.sequence+1, s.offset+s.length, 0, false
		}
		if err != nil {
			return nil, false, fmt.Errorf("the playlist's %s cannot be used: %w", cmp.Or(tag, "segment"), err)
		}
	}
	return segments, ended, nil
}

// setRange takes LENGTH@OFFSET, or LENGTH for a range that follows the last.
func (p *part) setRange(text string) error {
	length, offset, placed := strings.Cut(text, "@")
	n, err := strconv.ParseUint(length, 10, 62)
	if p.length = int64(n); placed && err == nil {
		n, err = strconv.ParseUint(offset, 10, 62)
		p.offset = int64(n)
	}
	return err
}

func (p *part) setKey(attributes map[string]string, at place) (ownIV bool, err error) {
	if p.key = ""; attributes["METHOD"] == "NONE" {
		return false, nil
	} else if attributes["METHOD"] != "AES-128" || cmp.Or(attributes["KEYFORMAT"], "identity") != "identity" {
		return false, fmt.Errorf("it is encrypted with %.20q, and only AES-128 with a plain key can be read", attributes["METHOD"])
	}
	if digits := strings.TrimPrefix(strings.ToLower(attributes["IV"]), "0x"); digits != "" {
		iv, err := hex.DecodeString(fmt.Sprintf("%032s", digits))
		if err != nil || len(iv) != len(p.iv) {
			return false, errors.New("its IV is not a number of 128 bits")
		}
		p.iv, ownIV = [16]byte(iv), true
	}
	p.key, err = at.resolve(attributes["URI"])
	return ownIV, err
}
