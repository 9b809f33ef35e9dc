package source

import "regexp"

var damage = regexp.MustCompile(`ended prematurely|partial file|Read error|invalid as first byte|exceeds containing|must have been damaged|reached EOF while`)

// TellsOfDamage reports whether an error that FFmpeg logs while it probes a file is of bytes that
// are missing or wrong. A demuxer says that once, and keeps the packets around the place for later.
// Most other errors then are of a capture's start or of metadata, and do no harm.
func TellsOfDamage(message string) bool { return damage.MatchString(message) }
