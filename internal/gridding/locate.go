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
	Axis   int // as an error names it
	Data   unsafe.Pointer
	Stride int // in bytes
	Double bool
}

// CheckFinite is for an axis that is no part of a design. [Design.NewPoints] checks the others.
func (c Coordinates) CheckFinite(count int) error {
	for point := range count {
		if !isFinite(c.at(point)) {
			return c.notFinite(point)
		}
	}
	return nil
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func (c Coordinates) notFinite(point int) error {
	return fmt.Errorf("%w: point %d is %v along axis %d, and must be finite", ErrPoint, point, c.at(point), c.Axis)
}

// A key has a point's bin above the cell where its footprint starts. Each is a sum of the axes' shares.
type key uint64

func (k key) bin() int     { return int(k >> 32) }
func (k key) cell() uint32 { return uint32(k) }

// A locator measures angles along one axis in pieces.
type locator struct {
	Coordinates
	slot int // among a point's places

	high, low     float64 // their sum is the pieces in a radian
	shift, period int64
	needsLow      bool // for the tolerance

	toVector, toBin   uint // shifts
	perVector, perBin key
	pieceMask         uint8 // within the phases
}

func (d *Design) newLocator(index int, c Coordinates) locator {
	// These add up to 1/2π. With one word, a mode of 10⁶ would lose six digits.
	const turnsHigh, turnsLow = 0x1.45f306dc9c883p-3, -0x1.6b01ec5417056p-57

	a := &d.axes[index]
	l := locator{Coordinates: c, slot: index - d.firstAxis()}
	l.period = int64(a.length) * int64(a.pieces)
	l.shift = int64(a.pieces - a.width*a.pieces/2)
	pieces := float64(l.period)
	if d.Mirrored {
		pieces = -pieces
	}
	l.high = pieces * turnsHigh
	l.low = math.FMA(pieces, turnsHigh, -l.high) + pieces*turnsLow
	l.needsLow = float64(a.modes)*0x1p-52 > d.Tolerance/8

	l.toVector, l.perVector = log2(a.pieces*a.alignment), key(a.stride*a.alignment/d.kernels.Lanes)
	l.toBin, l.perBin = log2(a.pieces*a.bin), key(d.binStride(index))<<32
	l.pieceMask = uint8(a.phases*a.pieces - 1)
	return l
}

// locate adds the axis's share to the keys of some points, from the first on, and writes their places along it.
func locate[F float, P places[F]](l *locator, keys []key, places []P, first int) error {
	quickly := locateQuickly[float32, F, P]
	if l.Double {
		quickly = locateQuickly[float64, F, P]
	}
	for i := 0; i < len(keys); i++ {
		if !l.needsLow {
			i += quickly(l, keys[i:], places[i:], first+i)
		}
		if i == len(keys) {
			break
		}
		x := l.at(first + i)
		if !isFinite(x) {
			return l.notFinite(first + i)
		}
		piece, within := l.exactly(x)
		keys[i] += l.share(piece)
		places[i][l.slot] = withPiece[F](within, uint8(piece)&l.pieceMask)
	}
	return nil
}

func (c Coordinates) at(point int) float64 {
	if c.Double {
		return *(*float64)(unsafe.Add(c.Data, point*c.Stride))
	}
	return float64(*(*float32)(unsafe.Add(c.Data, point*c.Stride)))
}

func (l *locator) share(piece int64) key {
	return key(piece>>(l.toVector%64))*l.perVector + key(piece>>(l.toBin%64))*l.perBin
}

// exactly gives a finite angle's piece, and its place within that, from −½ to ½.
func (l *locator) exactly(x float64) (piece int64, within float64) {
	// Beyond this many pieces, the product's rounding could carry a point out of its piece.
	const nearby = 1 << 42
	if math.Abs(x*l.high) > nearby {
		x = math.Atan2(scalar.Sincos(x))
	}
	place := float64(x * l.high)
	whole := math.Floor(place)
	within = (place - whole - 0.5) + (math.FMA(x, l.high, -place) + x*l.low)
	piece = (int64(whole) + l.shift) % l.period
	return piece + l.period&(piece>>63), within
}

// locateQuickly is for angles within a turn of zero. It stops at any other, and returns how many it has done.
// It calls nothing, so that its variables stay in registers.
func locateQuickly[Angle, F float, P places[F]](l *locator, keys []key, places []P, first int) int {
	// Adding the rounder leaves the nearest whole number in the low bits.
	const rounder, rounderBits = 0x1.8p52, 0x4338 << 48

	scale, offset := l.high, float64(l.shift)-0.5
	at := first * l.Stride
	own := unsafe.Pointer(&places[0][l.slot])
	for i := range keys {
		place := float64(*(*Angle)(unsafe.Add(l.Data, at)))*scale + offset
		at += l.Stride
		rounded := place + rounder
		piece := int64(math.Float64bits(rounded)) - rounderBits
		piece += l.period & (piece >> 63) // half of all points are negative, so a branch would be mispredicted
		if uint64(piece) >= uint64(l.period) {
			return i
		}
		keys[i] += l.share(piece)
		*(*F)(unsafe.Add(own, uintptr(i)*unsafe.Sizeof(places[0]))) = withPiece[F](place-(rounded-rounder), uint8(piece)&l.pieceMask)
	}
	return len(keys)
}

// withPiece puts the number of a piece in the lowest byte of a place within it, as the kernels want.
func withPiece[F float](within float64, piece uint8) F {
	if unsafe.Sizeof(F(0)) == 4 {
		return F(math.Float32frombits(math.Float32bits(float32(within))&^0xff | uint32(piece)))
	}
	return F(math.Float64frombits(math.Float64bits(within)&^0xff | uint64(piece)))
}
