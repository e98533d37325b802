package score

import (
	"github.com/backline/backline/internal/lenient"
)

// A Problem is one thing wrong with a document. Its Path names the place, such
// as "notes[12].pitch", and is empty for the document as a whole. Its Message
// says what is wrong. It prints as "path: message".
type Problem = lenient.Problem

// Problems is a slice of [Problem], and the error for a faulty score, drum grid
// or arrangement. Get it with errors.As. After a hundred problems, a last one
// says that there are more.
type Problems = lenient.Problems
