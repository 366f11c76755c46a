package engine

import "github.com/dlfft/dlfft/internal/recipe"

type loop struct {
	*recipe.Loop
	bodies    []node
	partition partition // for one item
}

// A partition counts a loop's tasks. Along the first axis, each round of the usual body is one, and what they leave is another.
type partition struct{ along, rounds, tasksAlong, tasks int }

func (l *loop) partitionFor(items int) partition {
	length := func(a recipe.Axis) int {
		if a.Len == recipe.Open {
			return items
		}
		return a.Len
	}
	cut := partition{along: length(l.Axes[0])}
	cut.rounds = cut.along
	hasFixedRest := l.Axes[0].Len != recipe.Open && len(l.Bodies) > 1
	if hasFixedRest {
		cut.rounds -= l.Bodies[1].Size
	}
	cut.rounds /= l.Bodies[0].Size
	cut.tasksAlong = cut.rounds + min(cut.along-cut.rounds*l.Bodies[0].Size, 1)
	cut.tasks = cut.tasksAlong
	for _, a := range l.Axes[1:] {
		cut.tasks *= length(a)
	}
	return cut
}

func (l *loop) run(f *frame, workers int) {
	cut := l.partition
	if f.items != 1 && l.Axes[len(l.Axes)-1].Len == recipe.Open {
		cut = l.partitionFor(f.items)
	}
	done := 0
	if workers > 1 {
		done = l.runInTeam(f, cut, workers)
	}
	for task := done; task < cut.tasks; task++ {
		l.runTask(f, &cut, task, workers)
	}
}

// runInTeam gives workers whole tasks while there are enough for all, and returns how many those were. They can share each of the rest.
func (l *loop) runInTeam(f *frame, cut partition, workers int) int {
	team := min(workers, l.Team, cut.tasks/l.Grain)
	if l.ScratchBytes > 0 {
		team = int(min(int64(team), 1+f.spareBytes/l.ScratchBytes))
	}
	withinTask := min(workers, l.Bodies[0].Node.Needs().Workers)
	if team <= 1 || team < withinTask {
		return 0
	}
	tasks := cut.tasks
	if team == withinTask {
		tasks -= tasks % team
	}
	if !share(f, l, cut, tasks, team, int(l.ScratchBytes)) {
		return 0
	}
	return tasks
}

func (l *loop) visit(times float64, see func(*statement, float64)) {
	times *= float64(l.partition.tasks / l.partition.tasksAlong)
	l.bodies[0].visit(times*float64(l.partition.rounds), see)
	for _, last := range l.bodies[1:] {
		last.visit(times, see)
	}
}

func (l *loop) runTask(f *frame, cut *partition, task, workers int) {
	round, outer := task, 0
	if task >= cut.tasksAlong {
		round, outer = task%cut.tasksAlong, task/cut.tasksAlong
	}
	l.moveOuter(f, outer, 1)
	at := round * l.Bodies[0].Size
	if round < cut.rounds {
		l.runBody(f, 0, at, workers)
	} else {
		for i := 1; i < len(l.Bodies); i++ {
			for size := l.Bodies[i].Size; at+size <= cut.along; at += size {
				l.runBody(f, i, at, workers)
			}
		}
	}
	l.moveOuter(f, outer, -1)
}

func (l *loop) runBody(f *frame, body, at, workers int) {
	f.move(l.Axes[0].Moves, at)
	l.bodies[body].run(f, workers)
	f.move(l.Axes[0].Moves, -at)
}

// moveOuter goes to a place along the axes after the first, or with a sign of −1 comes back.
func (l *loop) moveOuter(f *frame, place, sign int) {
	for i := 1; place > 0; i++ {
		a := &l.Axes[i]
		if i == len(l.Axes)-1 { // whose length may be open
			f.move(a.Moves, sign*place)
			return
		}
		f.move(a.Moves, sign*(place%a.Len))
		place /= a.Len
	}
}

func (f *frame) move(moves []recipe.Move, rounds int) {
	for _, m := range moves {
		f.offsets[m.Buffer] += rounds * m.Bytes
	}
}
