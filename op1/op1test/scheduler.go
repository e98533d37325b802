package op1test

import (
	"math"
	"slices"
	"sort"
)

// A scheduler holds what the unit will do later, in order of time.
type scheduler []scheduledEvent

type scheduledEvent struct {
	frame int64
	do    func()
	// tidies marks one that must happen even if time stops first: the end of a note.
	tidies bool
}

// add schedules an event, after any others at the same frame.
func (a *scheduler) add(next scheduledEvent) {
	i := sort.Search(len(*a), func(i int) bool { return (*a)[i].frame > next.frame })
	*a = slices.Insert(*a, i, next)
}

// next returns the frame of the first appointment.
func (a *scheduler) next() int64 {
	if len(*a) == 0 {
		return math.MaxInt64
	}
	return (*a)[0].frame
}

func (a *scheduler) runUntil(frame int64) {
	for a.next() <= frame {
		due := (*a)[0]
		*a = (*a)[1:]
		due.do()
	}
}

// tidy keeps the appointments that end notes, and cancels the rest.
func (a *scheduler) tidy() {
	for _, left := range slices.Clone(*a) {
		if left.tidies {
			left.do()
		}
	}
	*a = nil
}
