package vec

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// allocator emits steps in order. When registers run out it evicts the word whose next use is
// furthest off, which is Belady's rule.
type allocator struct {
	*Func
	// uses lists the steps still to come that read each word.
	uses map[*Word][]int
	// held is the word in each register.
	held []*Word
	// loads are the words that live in memory which the generator may store to.
	loads []*Word
	// spills are the words whose stack slots can be used again after them. One that has lived
	// across a branch is not among them, since a loop may come back for it.
	spills    map[*Word]bool
	freeSlots []operand.Mem
}

func emit(f *Func, steps []*Word) {
	a := allocator{Func: f, uses: map[*Word][]int{}, held: make([]*Word, f.registers), spills: map[*Word]bool{}}
	for i, step := range slices.Backward(steps) {
		if a.needed(step) {
			for _, arg := range step.args {
				a.uses[arg] = slices.Insert(a.uses[arg], 0, i)
			}
		}
	}
	for _, step := range steps {
		switch {
		case !a.needed(step):
		case step.emit == nil:
			a.loads = append(a.loads, step)
		default:
			a.prepare(step)
			a.run(step)
		}
	}
}

func (a *allocator) needed(w *Word) bool { return w.effect || len(a.uses[w]) > 0 }

// prepare saves the words that a branch or a store would lose.
func (a *allocator) prepare(step *Word) {
	if step.branch {
		for register := range a.held {
			a.evict(register)
		}
		clear(a.spills)
	}
	a.loads = slices.DeleteFunc(a.loads, func(w *Word) bool {
		overwritten := a.needed(w) && step.target != nil && *step.target == *w.home
		if overwritten {
			a.load(w, nil)
			w.home = nil
		}
		return overwritten || !a.needed(w)
	})
}

func (a *allocator) run(step *Word) {
	inMemory := a.memoryOperand(step)
	args := make([]operand.Op, len(step.args))
	for i, arg := range step.args {
		if i == inMemory {
			args[i] = *arg.home
		} else {
			args[i] = a.register(a.load(arg, step.args))
		}
	}

	result := -1
	for _, arg := range step.args {
		a.uses[arg] = a.uses[arg][1:]
		if register := slices.Index(a.held, arg); register >= 0 && !a.needed(arg) {
			a.held[register], result = nil, register
		}
	}
	if step.effect {
		step.emit(nil, args)
	} else {
		if result < 0 {
			result = a.vacate(step.args)
		}
		a.held[result] = step
		step.emit(a.register(result), args)
	}

	for _, arg := range step.args {
		if a.spills[arg] && !a.needed(arg) {
			delete(a.spills, arg)
			a.freeSlots = append(a.freeSlots, *arg.home)
		}
	}
}

// memoryOperand picks the argument, if any, that is not worth loading into a register.
func (a *allocator) memoryOperand(step *Word) int {
	for i, arg := range slices.Backward(step.args) {
		if i < step.firstInMemory || slices.Contains(a.held, arg) {
			continue
		}
		uses := a.uses[arg]
		if len(uses) == 1 {
			return i
		}
		if victim := a.held[a.victim(step.args)]; victim != nil && uses[1] > uses[0] {
			return i
		}
	}
	return -1
}

// load returns the word's register, giving it one that none of the kept words has if need be.
func (a *allocator) load(w *Word, keep []*Word) int {
	register := slices.Index(a.held, w)
	if register < 0 {
		register = a.vacate(keep)
		a.move(*w.home, a.register(register))
		a.held[register] = w
	}
	return register
}

func (a *allocator) vacate(keep []*Word) int {
	register := a.victim(keep)
	a.evict(register)
	return register
}

// victim returns a free register, or else the best one to evict.
func (a *allocator) victim(keep []*Word) int {
	best := -1
	for register, w := range a.held {
		if w == nil {
			return register
		}
		if !slices.Contains(keep, w) && (best < 0 || a.uses[w][0] > a.uses[a.held[best]][0]) {
			best = register
		}
	}
	return best
}

func (a *allocator) evict(register int) {
	w := a.held[register]
	a.held[register] = nil
	if w == nil || w.home != nil {
		return
	}
	if len(a.freeSlots) == 0 {
		a.freeSlots = append(a.freeSlots, a.Local(1))
	}
	last := len(a.freeSlots) - 1
	w.home, a.freeSlots = new(a.freeSlots[last]), a.freeSlots[:last]
	a.spills[w] = true
	a.move(a.register(register), *w.home)
}

func (a *allocator) register(index int) operand.Op {
	return reg.Vector.Lookup(reg.Index(index), a.spec)
}
