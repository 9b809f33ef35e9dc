package input

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

// These are variables for the tests' sake.
var (
	// stallTimeout is how long a server may send nothing before its connection is given up.
	stallTimeout = 15 * time.Second
	// firstBackoff is the wait before the second retry. It doubles; the first retry follows at once.
	firstBackoff = 100 * time.Millisecond
)

const (
	// maxAttempts is how many requests in a row may bring no new byte. Two stalls end them sooner.
	maxAttempts = 8
	// maxSkip is the most bytes that are read and thrown away to save a request.
	maxSkip = 1 << 20
)

var (
	httpStart    = regexp.MustCompile(`(?i)^https?://`)
	contentRange = regexp.MustCompile(`^bytes (\d+)-\d+/(\d+|\*)$`)

	client = &http.Client{CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		if next.Header.Del("Referer"); len(earlier) >= 10 { // it would pass the query to another host
			return errors.New("there are too many redirects")
		}
		return nil
	}}
)

// IsHTTP reports whether a name is an http or https URL.
func IsHTTP(name string) bool { return httpStart.MatchString(name) }

// final marks an error that another attempt would meet too.
type final struct{ error }

// remote reads a URL from any offset. It resumes where a connection fails, and none of its errors holds the URL.
type remote struct {
	ctx context.Context
	url string
	// end, unless 0, is the offset past which nothing is asked for.
	end int64

	// These come from the first response.
	size    int64 // -1 if unknown
	ranges  bool
	version string
	base    *url.URL // after redirects

	offset     int64 // of the next Read
	body       io.ReadCloser
	bodyOffset int64
	bodyEnd    int64 // a server may send less than was asked for; -1 if unknown
	abort      context.CancelFunc
	retryAfter time.Duration
}

func openRemote(ctx context.Context, name string, offset, end int64) (*remote, error) {
	r := &remote{ctx: ctx, url: name, offset: offset, end: end, size: -1}
	return r, r.persist(r.connect)
}

// persist repeats a step while its failures may pass.
func (r *remote) persist(step func() error) error {
	giveUp := time.Now().Add(2 * stallTimeout)
	for attempt := 0; ; attempt++ {
		r.retryAfter = 0
		err := step()
		if err == nil {
			return nil
		}
		_ = r.Close()
		wait := max(r.retryAfter, firstBackoff*(1<<attempt>>1))
		if r.ctx.Err() != nil {
			return context.Cause(r.ctx)
		} else if f, ok := errors.AsType[final](err); ok {
			return f.error
		} else if attempt+1 == maxAttempts || time.Until(giveUp) < wait {
			return fault.Environment(fmt.Errorf("the download failed at byte %d, after %d attempts: %v", r.offset, attempt+1, err)) //nolint:errorlint // its EOF is not the input's
		}
		select {
		case <-time.After(wait):
		case <-r.ctx.Done():
		}
	}
}

// watched makes a call that waits for the server.
func (r *remote) watched(call func() error) error {
	timer := time.AfterFunc(stallTimeout, r.abort)
	err := call()
	if !timer.Stop() && err != nil {
		return fmt.Errorf("the server sent nothing for %v", stallTimeout)
	}
	return err
}

func (r *remote) connect() error {
	var ctx context.Context
	ctx, r.abort = context.WithCancel(r.ctx)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.url, nil)
	if err != nil {
		return final{errors.New("it is not a valid URL")}
	}
	wanted := fmt.Sprintf("bytes=%d-", r.offset)
	if r.end > 0 {
		wanted += fmt.Sprint(r.end - 1)
	}
	request.Header.Set("Range", wanted)
	request.Header.Set("User-Agent", "vmaf-pipe")
	var response *http.Response
	err = r.watched(func() (err error) {
		response, err = client.Do(request) //nolint:bodyclose // Close does
		return err
	})
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return final{fault.Environment(fmt.Errorf("%w; SSL_CERT_FILE names the trusted certificates", err))}
	} else if err != nil {
		return err
	}
	r.body = response.Body
	return r.accept(response)
}

func (r *remote) accept(response *http.Response) error {
	size, code := response.ContentLength, response.StatusCode
	r.bodyOffset, r.bodyEnd = 0, size
	refusal := fmt.Errorf("the server answers %d %s", code, http.StatusText(code))
	switch m := contentRange.FindStringSubmatch(response.Header.Get("Content-Range")); {
	case code == http.StatusOK:
	case code == http.StatusPartialContent && m != nil:
		if r.bodyOffset, _ = strconv.ParseInt(m[1], 10, 64); size >= 0 {
			r.bodyEnd = r.bodyOffset + size
		}
		if size, _ = strconv.ParseInt(m[2], 10, 64); m[2] == "*" {
			size = -1
		}
	case code == http.StatusRequestedRangeNotSatisfiable && r.offset == 0:
		return final{errors.New("it is empty")}
	case code >= 500 || code == http.StatusRequestTimeout || code == http.StatusTooManyRequests:
		seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16)
		r.retryAfter = time.Duration(seconds) * time.Second
		return refusal
	case r.base != nil: // it was there before, as with a signed URL that has expired
		return final{fault.Environment(refusal)}
	default:
		return final{refusal}
	}
	version := cmp.Or(response.Header.Get("ETag"), response.Header.Get("Last-Modified"))
	switch {
	case r.bodyOffset > r.offset:
		return errors.New("the server sent another range than was asked for")
	case r.base == nil:
		r.size, r.version, r.ranges, r.base = size, version, code == http.StatusPartialContent, response.Request.URL
	case size >= 0 && r.size >= 0 && size != r.size || version != "" && r.version != "" && version != r.version:
		return final{fault.Environment(errors.New("it changed on the server while it was read"))}
	}
	return nil
}

func (r *remote) Read(data []byte) (n int, err error) {
	if r.size >= 0 && r.offset >= r.size || r.end > 0 && r.offset >= r.end {
		return 0, io.EOF
	}
	if r.offset < r.bodyOffset || r.ranges && (r.offset > r.bodyOffset+maxSkip || r.bodyEnd >= 0 && r.offset >= r.bodyEnd) {
		_ = r.Close()
	}
	ended := false
	err = r.persist(func() (err error) {
		n, err = r.readOnce(data)
		if ended = errors.Is(err, io.EOF) && r.size < 0; ended || n > 0 {
			return nil // an error that came with bytes comes again
		} else if errors.Is(err, io.EOF) {
			return io.ErrUnexpectedEOF
		}
		return err
	})
	if r.offset += int64(n); ended && n == 0 {
		return 0, io.EOF
	}
	return n, err
}

func (r *remote) readOnce(data []byte) (int, error) {
	if r.body == nil {
		if !r.ranges && r.size < 0 && r.offset > 0 {
			// It may be a live stream, whose bytes from another request would be other ones.
			return 0, final{fault.Environment(fmt.Errorf("the download broke off at byte %d, and the server cannot resume it", r.offset))}
		} else if err := r.connect(); err != nil {
			return 0, notTheEnd(err)
		}
	}
	for r.bodyOffset < r.offset {
		if _, err := r.readBody(data[:min(int64(len(data)), r.offset-r.bodyOffset)]); err != nil {
			return 0, notTheEnd(err)
		}
	}
	return r.readBody(data)
}

func notTheEnd(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

func (r *remote) readBody(data []byte) (n int, err error) {
	err = r.watched(func() (err error) {
		n, err = r.body.Read(data)
		return err
	})
	r.bodyOffset += int64(n)
	return n, err
}

func (r *remote) Seek(offset int64, whence int) (int64, error) {
	if offset += []int64{io.SeekStart: 0, io.SeekCurrent: r.offset, io.SeekEnd: r.size}[whence]; offset < 0 {
		return 0, errors.New("a seek to before the start")
	}
	r.offset = offset
	return offset, nil
}

func (r *remote) Close() error {
	if r.body != nil {
		_ = r.body.Close() // it was only read
		r.body = nil
	}
	r.abort()
	return nil
}
