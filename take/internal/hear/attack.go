package hear

const (
	// reach is how many ticks early or late a note is looked for: 81 ms.
	reach = 28
	// margin is the ticks of context on each side of that.
	margin = 16
	span   = 2*(reach+margin) + 1
)

// A curve has a value for each tick around a note's due time, which is in the middle.
type curve [span]float32

// A contour is how a set of partials behaves. Each partial counts in proportion
// to its own peak, since the weak high ones show an attack best.
type contour struct {
	level curve
	rise  curve // of amplitude, over half a window
	// surprise is how far amplitude and phase together depart from where they
	// were heading. It shows a key struck again at the same level.
	surprise curve
}

// An attack is how the sound changes around the time that a note is due.
type attack struct {
	first       int     // the tick of the curves' first value
	own         contour // the note's partials, chiefly those that no neighbour shares
	fine        contour // the same through the longer window, which parts the notes of a chord
	body        contour // all of them, chiefly the loudest
	others      contour // the partials of its neighbours that it does not share
	faint       curve   // own.level on a logarithmic scale, where a slow attack's start shows
	click, loud curve
	long        float32 // 1 if the window was the longer one
	alone       float32 // the share of the note's partials that are its own
	aloneFine   float32 // the same through the longer window
	crowd       float32 // 1 if it has neighbours
}

const (
	attackPartials = 20
	// lowNoteHz is where a 1024-sample window no longer parts one harmonic from the next.
	lowNoteHz = 80
	// neighbourSeconds is how close two notes must be due for one's attack to be taken for the other's.
	neighbourSeconds = 0.13
	// maxNeighbours bounds the work for one note in a cluster.
	maxNeighbours = 12
)

// row appends what the attack looks like from tick i of its curves.
func (a *attack) row(dst []float32, i int) []float32 {
	take := func(c *curve, offsets ...int) {
		for _, offset := range offsets {
			dst = append(dst, c[i+offset])
		}
	}
	take(&a.click, -4, -2, -1, 0, 1, 2, 3, 5)
	take(&a.loud, -4, -1, 1, 5)
	take(&a.own.level, -16, -6, 0, 6, 16)
	take(&a.faint, -16, -8, -4, 0, 4, 10)
	take(&a.own.rise, -8, -3, 2, 7, 14)
	take(&a.own.surprise, -14, -7, -3, 1, 5, 13)
	take(&a.body.level, -10, -3, 4, 16)
	take(&a.body.surprise, -8, -2, 3, 12)
	take(&a.fine.level, -14, -6, 2, 10)
	take(&a.fine.surprise, -10, 0, 10)
	take(&a.fine.rise, -10, 2, 14)
	take(&a.others.level, -8, 2, 12)
	take(&a.others.surprise, -8, 8)
	return append(dst, a.long, a.alone, a.aloneFine, a.crowd)
}
