package main

import (
	"math"
	"math/big"
)

// A number is a real held to far more bits than a float64. Constants are
// quotients of products of sines, and have to come out correctly rounded.
type number struct{ value *big.Float }

const numberBits = 160

func newFloat() *big.Float { return new(big.Float).SetPrec(numberBits) }

func whole(n int) number { return number{newFloat().SetInt64(int64(n))} }

func exactly(x float64) number { return number{newFloat().SetFloat64(x)} }

var pi = func() number {
	value, _ := newFloat().SetString("3.14159265358979323846264338327950288419716939937510582097494459230781640628620899")
	return number{value}
}()

func (x number) minus(y number) number { return x.plus(y.negated()) }
func (x number) plus(y number) number  { return number{newFloat().Add(x.value, y.value)} }
func (x number) times(y number) number { return number{newFloat().Mul(x.value, y.value)} }
func (x number) over(y number) number  { return number{newFloat().Quo(x.value, y.value)} }
func (x number) negated() number       { return number{newFloat().Neg(x.value)} }

func (x number) rounded() float64 {
	f, _ := x.value.Float64()
	return f
}

func (x number) size() float64 { return math.Abs(x.rounded()) }

// sincos gives the sine and cosine of 2πk/n, by Taylor's series on an angle of at most π/4.
func sincos(k, n int) (sin, cos number) {
	k %= n
	quarters := (8*k + n) / (2 * n)
	angle := pi.times(whole(4*k - quarters*n)).over(whole(2 * n))
	sin, cos = whole(0), whole(0)
	for i, power := 0, whole(1); i < 40; i += 2 {
		cos = cos.plus(power)
		power = power.times(angle).over(whole(i + 1))
		sin = sin.plus(power)
		power = power.times(angle).over(whole(-(i + 2)))
	}
	for range quarters {
		sin, cos = cos, sin.negated()
	}
	return sin, cos
}
