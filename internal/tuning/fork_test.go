package tuning

import (
	"bytes"
	"testing"

	"github.com/dlfft/dlfft/simd"
)

// watched keeps the texts that a forked child would get, and counts the bytes of all that were told.
func watched(t *testing.T) (texts *[][]byte, told *int) {
	texts, told = new([][]byte), new(int)
	ForgetMeasurements()
	WatchMeasurements(func(text []byte, replaces bool) {
		if replaces {
			*texts = nil
		}
		*texts = append(*texts, text)
		*told += len(text)
	})
	t.Cleanup(func() {
		WatchMeasurements(nil)
		ForgetMeasurements()
	})
	return texts, told
}

func TestManyUntriedProblemsReachAChildAtACostInProportion(t *testing.T) {
	const count = 300
	texts, told := watched(t)
	for i := range count {
		p := dense(2+i, 8)
		if IsMeasured(p, simd.Best(), 1) || LearnIfUseful(p, simd.Best(), Effort{Budget: 1}) != nil || !IsMeasured(p, simd.Best(), 1) {
			t.Fatalf("problem %d was not learnt, or was known before", i)
		}
	}
	parents := must(ExportMeasurements())
	if *told > 3*len(parents) {
		t.Errorf("%d bytes were written for a file of %d", *told, len(parents))
	}
	WatchMeasurements(nil)
	ForgetMeasurements()
	InheritMeasurements(*texts)
	childs := must(ExportMeasurements())
	if bytes.Count(childs, []byte("problem ")) != count || !bytes.Equal(childs, parents) {
		t.Errorf("the child has\n%s", childs)
	}
}

func TestTheTextsForAChildKeepLittleThatWasReplacedOrForgotten(t *testing.T) {
	texts, _ := watched(t)
	for range 20 {
		if _, _, err := ImportMeasurements(releasedFile); err != nil {
			t.Fatal(err)
		}
	}
	if len(*texts) > 2 {
		t.Errorf("one file is kept %d times", len(*texts))
	}
	ForgetPrecision(false)
	if kept := bytes.Join(*texts, nil); bytes.Contains(kept, []byte("problem")) {
		t.Errorf("a child would get\n%s", kept)
	}
}
