package report

import (
	"encoding/binary"
	"math"
)

// Pack appends values as little-endian float64, which is how a shard's log keeps them exactly.
func Pack(data []byte, values []float64) []byte {
	for _, value := range values {
		data = binary.LittleEndian.AppendUint64(data, math.Float64bits(value))
	}
	return data
}

// Unpack is the inverse of Pack.
func Unpack(data []byte) []float64 {
	values := make([]float64, len(data)/8)
	for i := range values {
		values[i] = math.Float64frombits(binary.LittleEndian.Uint64(data[8*i:]))
	}
	return values
}
