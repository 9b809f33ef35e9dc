package report

import (
	"bufio"
	"math"
	"strconv"
)

// output is where an encoder writes. A failure shows at Flush.
type output struct {
	*bufio.Writer
	precision int
}

func (o *output) text(parts ...string) {
	for _, part := range parts {
		_, _ = o.WriteString(part)
	}
}

func (o *output) integer(n int) { _, _ = o.Write(strconv.AppendInt(o.AvailableBuffer(), int64(n), 10)) }

// number writes a value as C's printf does.
func (o *output) number(value float64) {
	format, digits := byte('f'), o.precision
	switch {
	case math.IsNaN(value):
		o.text("nan")
		return
	case math.IsInf(value, 0):
		o.text(map[bool]string{true: "inf", false: "-inf"}[value > 0])
		return
	case digits == MaxPrecision:
		format, digits = 'g', -1
	case digits == LibvmafPrecision:
		digits = 6
		if _, fraction := math.Modf(math.Abs(value)); fraction != 0 && fraction < 1e-6 {
			digits = 16
		}
	}
	_, _ = o.Write(strconv.AppendFloat(o.AvailableBuffer(), value, format, digits, 64))
}

func (o *output) decimals(value float64, digits int) {
	_, _ = o.Write(strconv.AppendFloat(o.AvailableBuffer(), value, 'f', digits, 64))
}
