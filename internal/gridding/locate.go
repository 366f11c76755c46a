package gridding

// Finding a point's cell and piece. Along an axis of n cells, a point x lies at u = x·n/2π, modulo n.
// Its window of width w starts at cell ⌊u + 1 − w/2⌋.

import (
	"errors"
	"fmt"
	"math"
	"unsafe"

	"github.com/dlfft/dlfft/internal/scalar"
)

// ErrPoint is wrapped when a point is not finite.
var ErrPoint = errors.New("bad point")

// Coordinates is the points' angles along one axis.
type Coordinates struct {
	Data   unsafe.Pointer
	Stride int // in bytes
	Double bool
}

// locatedAtOnce is how many points take each of a locator's loops together, within the first-level cache.
const locatedAtOnce = 256

// A locator measures angles in pieces.
type locator struct {
	Coordinates
	axis          int     // as the caller counts
	high, low     float64 // their sum is the pieces in a radian
	shift, period int64
}

// A located is some points' places along one axis.
type located struct {
	piece  [locatedAtOnce]int64   // from the axis's start
	within [locatedAtOnce]float64 // from −½ to ½
}

func (d *Design) newLocator(index int, c Coordinates) locator {
	// These add up to 1/2π. With one word, a mode of 10⁶ would lose six digits.
	const turnsHigh, turnsLow = 0x1.45f306dc9c883p-3, -0x1.6b01ec5417056p-57

	a := &d.axes[index]
	l := locator{Coordinates: c, axis: index - d.firstAxis()}
	l.period = int64(a.length) * int64(a.pieces)
	l.shift = int64(a.pieces - a.width*a.pieces/2)
	pieces := float64(l.period)
	if d.Mirrored {
		pieces = -pieces
	}
	l.high = pieces * turnsHigh
	l.low = math.FMA(pieces, turnsHigh, -l.high) + pieces*turnsLow
	return l
}

// locate finds count points, from the first on.
func (l *locator) locate(dst *located, first, count int) error {
	// Beyond this many pieces, the product's rounding could carry a point well out of its piece.
	const nearby = 1 << 42

	pieces, angles := dst.piece[:count], dst.within[:count]
	if l.Double {
		read[float64](angles, l.Coordinates, first)
	} else {
		read[float32](angles, l.Coordinates, first)
	}
	high, low, shift, period := l.high, l.low, l.shift, l.period
	for i, x := range angles {
		if !(math.Abs(x*high) < nearby) {
			if math.IsNaN(x) || math.IsInf(x, 0) {
				return fmt.Errorf("%w: point %d is %v along axis %d, and must be finite", ErrPoint, first+i, x, l.axis)
			}
			x = math.Atan2(scalar.Sincos(x))
		}
		place := float64(x * high)
		whole := math.Floor(place)
		angles[i] = (place - whole - 0.5) + (math.FMA(x, high, -place) + x*low)

		piece := int64(whole) + shift
		piece += period & (piece >> 63) // half of all points are negative, so a branch would be mispredicted
		if uint64(piece) >= uint64(period) {
			piece = (piece%period + period) % period
		}
		pieces[i] = piece
	}
	return nil
}

func read[F float](dst []float64, c Coordinates, first int) {
	for i := range dst {
		dst[i] = float64(*(*F)(unsafe.Add(c.Data, (first+i)*c.Stride)))
	}
}

// withPiece puts the number of a piece in the lowest byte of a place within it, as the Weigh kernel wants.
func withPiece[F float](within float64, piece uint8) F {
	if unsafe.Sizeof(F(0)) == 4 {
		return F(math.Float32frombits(math.Float32bits(float32(within))&^0xff | uint32(piece)))
	}
	return F(math.Float64frombits(math.Float64bits(within)&^0xff | uint64(piece)))
}
