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

// locatedAtOnce is how many points take each axis's loop together, within the first-level cache.
const locatedAtOnce = 256

// A locator measures angles along one axis in pieces.
type locator struct {
	Coordinates
	axis int // as the caller counts

	// The pieces in a radian are high + low. High has half of a float's digits, so its product with half of an angle's is exact.
	high, low float64

	shift, period    int64
	toCell, toTile   uint   // shifts
	cellMask         uint32 // within a tile
	pieceMask        uint8  // within the phases
	perCell, perTile uint64 // what each adds to a key
}

// A key is the number of a point's tile above its place in that, as [Design.placeSteps] has it.
type key uint64

func (k key) tile() int     { return int(k >> 32) }
func (k key) place() uint32 { return uint32(k) }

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
	l.high = highHalf(pieces * turnsHigh)
	l.low = math.FMA(pieces, turnsHigh, -l.high) + pieces*turnsLow

	l.toCell, l.toTile = log2(a.pieces), log2(a.pieces*a.tile)
	l.cellMask, l.pieceMask = uint32(a.tile-1), uint8(a.phases*a.pieces-1)
	l.perCell, l.perTile = uint64(d.placeSteps()[index]), 1<<32
	for _, inner := range d.axes[index+1:] {
		l.perTile *= uint64(inner.tiles())
	}
	return l
}

func highHalf(x float64) float64 { return math.Float64frombits(math.Float64bits(x) >> 27 << 27) }

// A located is some points' places along one axis.
type located struct {
	within [locatedAtOnce]float64 // their pieces, from −½ to ½
	piece  [locatedAtOnce]int64   // from the axis's start
}

// locate finds count points, from the first on.
func (l *locator) locate(dst *located, first, count int) error {
	angles := dst.within[:count]
	if l.Double {
		read[float64](angles, l.Coordinates, first)
	} else {
		read[float32](angles, l.Coordinates, first)
	}
	for i := 0; ; {
		i += l.locateNearby(angles[i:], dst.piece[i:count])
		if i == count {
			return nil
		}
		if math.IsNaN(angles[i]) || math.IsInf(angles[i], 0) {
			return fmt.Errorf("%w: point %d is %v along axis %d, and must be finite", ErrPoint, first+i, angles[i], l.axis)
		}
		angles[i] = math.Atan2(scalar.Sincos(angles[i]))
	}
}

func read[F float](dst []float64, c Coordinates, first int) {
	for i := range dst {
		dst[i] = float64(*(*F)(unsafe.Add(c.Data, (first+i)*c.Stride)))
	}
}

// locateNearby turns angles into places within their pieces. It stops at one that is too large to
// keep its digits, or is not finite, and returns how many it has done. It calls nothing, so that its variables stay in registers.
func (l *locator) locateNearby(angles []float64, pieces []int64) int {
	// Adding the rounder leaves the nearest whole number in the low bits.
	const rounder, rounderBits = 0x1.8p52, 0x4338 << 48
	const nearbyTurns = 32

	high, low, period, shift := l.high, l.low, l.period, l.shift-rounderBits
	pieces = pieces[:len(angles)]
	for i, x := range angles {
		leading := highHalf(x)
		large, small := leading*high, (x-leading)*high+x*low-0.5
		rounded := float64(large+small) + rounder
		piece := int64(math.Float64bits(rounded)) + shift
		piece += period & (piece >> 63) // half of all points are negative, so a branch would be mispredicted
		if uint64(piece) >= uint64(period) {
			piece += nearbyTurns * period
			if uint64(piece) >= uint64(2*nearbyTurns*period) {
				return i
			}
			piece %= period
		}
		pieces[i] = piece
		angles[i] = (large - (rounded - rounder)) + small
	}
	return len(angles)
}

// note adds an axis's share to the points' keys, and writes their places along it, which are stride bytes apart.
func note[F float](l *locator, keys []key, places unsafe.Pointer, stride int, from *located) {
	toCell, toTile, cellMask, pieceMask := l.toCell%64, l.toTile%64, uint64(l.cellMask), l.pieceMask
	perCell, perTile := l.perCell, l.perTile
	pieces, within := from.piece[:len(keys)], from.within[:len(keys)]
	for i, piece := range pieces {
		keys[i] += key(uint64(piece)>>toTile*perTile + uint64(piece)>>toCell&cellMask*perCell)
	}
	for i, piece := range pieces {
		*(*F)(unsafe.Add(places, i*stride)) = withPiece[F](within[i], uint8(piece)&pieceMask)
	}
}

// withPiece puts the number of a piece in the lowest byte of a place within it, as the Weigh kernel wants.
func withPiece[F float](within float64, piece uint8) F {
	if unsafe.Sizeof(F(0)) == 4 {
		return F(math.Float32frombits(math.Float32bits(float32(within))&^0xff | uint32(piece)))
	}
	return F(math.Float64frombits(math.Float64bits(within)&^0xff | uint64(piece)))
}
