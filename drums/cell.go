package drums

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/backline/backline/internal/text"
)

// A cell is one step of a row, in its plain spelling.
type cell = byte

const (
	rest          cell = '.'
	hit           cell = 'x'
	accent        cell = 'X'
	ghost         cell = 'o'
	ratchet       cell = 'r'
	accentRatchet cell = 'R'
)

// readCells returns a row's cells. A stray character counts as a rest, so that
// one slip does not also make the row the wrong length.
func readCells(row string) (cells []cell, problems []error) {
	for _, r := range row {
		switch {
		case r == '|' || unicode.IsSpace(r):
		case r == '^':
			cells = append(cells, accent)
		case r == '-':
			cells = append(cells, rest)
		case strings.ContainsRune(".xXorR", r):
			cells = append(cells, cell(r))
		default:
			cells = append(cells, rest)
			if len(problems) < 3 {
				problems = append(problems, fmt.Errorf("step %d: %q is not a cell; use x, X, o, r, R or . for a rest", len(cells), r))
			}
		}
	}
	return cells, problems
}

// readStep reads an entry of a list of steps, such as "7" or "7^r".
func readStep(token string) (step int, c cell, err error) {
	token = strings.TrimSpace(token)
	number := strings.TrimRight(token, "xX^orR ")
	marks := token[len(number):]
	step, err = strconv.Atoi(strings.TrimSuffix(number, ".0"))
	if err != nil {
		return 0, rest, fmt.Errorf(`%q is not a step; use a whole number from 1, with ^ for an accent, o for a ghost or r for a ratchet, like "7^"`, text.Clip(token, longestName))
	}
	if step < 1 {
		return 0, rest, fmt.Errorf("step %d is before the start; steps count from 1", step)
	}
	c, err = markedCell(marks)
	if err != nil {
		return 0, rest, fmt.Errorf("step %d: %w", step, err)
	}
	return step, c, nil
}

func markedCell(marks string) (cell, error) {
	accented, ratcheted, ghosted := strings.ContainsAny(marks, "X^R"), strings.ContainsAny(marks, "rR"), strings.Contains(marks, "o")
	switch {
	case ghosted && (accented || ratcheted):
		return rest, errors.New("a ghost cannot also be an accent or a ratchet")
	case ghosted:
		return ghost, nil
	case accented && ratcheted:
		return accentRatchet, nil
	case accented:
		return accent, nil
	case ratcheted:
		return ratchet, nil
	}
	return hit, nil
}
