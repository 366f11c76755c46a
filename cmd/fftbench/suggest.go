package main

import (
	"flag"
	"fmt"
	"math"
	"strings"

	"github.com/agnivade/levenshtein"
)

// withSuggestion adds the nearest flag to an error about an unknown one, and passes any other on.
func withSuggestion(err error, set *flag.FlagSet) error {
	if err == nil {
		return nil
	}
	typed, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -") // package flag has no type for it
	if !unknown {
		return err
	}
	typed = strings.ToLower(typed)
	nearest, least := "", math.MaxInt
	set.VisitAll(func(f *flag.Flag) {
		distance := levenshtein.ComputeDistance(typed, f.Name)
		alike := 2*distance <= max(len(typed), len(f.Name)) || strings.HasPrefix(typed, f.Name) || strings.HasPrefix(f.Name, typed)
		if alike && distance < least {
			nearest, least = f.Name, distance
		}
	})
	if nearest == "" {
		return fmt.Errorf("%w; -help lists the flags", err)
	}
	return fmt.Errorf("%w; did you mean -%s?", err, nearest)
}
