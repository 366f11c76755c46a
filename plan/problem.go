package plan

// Axis is one dimension of a problem. Strides count complex elements and may be negative.
type Axis struct {
	Len      int
	Src, Dst int
}

// Problem is a multi-dimensional transform, repeated over a batch. Its
// destination may be the source itself; otherwise the two are disjoint.
type Problem struct {
	Transform []Axis
	Batch     []Axis
	Double    bool // complex128, not complex64

	// ItemStride, if not zero, says that each call brings any number of copies
	// of the problem, this many elements apart in source and destination.
	ItemStride int
}
