package recipe

// MaxWorkers bounds the workers of one call, and the helpers of all calls together.
const MaxWorkers = 256

// Workers is how many gain from sharing that many instructions, in that many
// steps. Each has to repay its waking with some ten microseconds of work, and
// with more if the data changes cores between steps.
func Workers(instructions float64, steps int) int {
	share := 100e3
	if steps > 1 {
		share = 350e3
	}
	return int(max(1, min(instructions/share, MaxWorkers)))
}
