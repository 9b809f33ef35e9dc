package source

import "testing"

type closing struct{ closed int }

func (c *closing) Close() { c.closed++ }

func TestSessionsAreReusedWithinABound(t *testing.T) {
	var s Sessions
	var oldest, reused, idle, retired, late closing
	for _, c := range []*closing{&oldest, &reused, &idle} {
		Park(&s, "h264", c, maxParkedBytes/2)
	}
	if Unpark(&s, "hevc") != nil || Unpark(&s, "h264") != &reused || oldest.closed != 1 || idle.closed != 0 {
		t.Errorf("got the wrong session, or closed the wrong ones: %v, %v", oldest, idle)
	}
	Retire(&s, &retired)
	s.Close()
	if Park(&s, "h264", &late, 1); idle.closed != 1 || retired.closed != 1 || late.closed != 1 || reused.closed != 0 {
		t.Errorf("after Close: %v, %v, %v, %v", idle, retired, late, reused)
	}
}
