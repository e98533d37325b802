package studio

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/backline/backline/op1"
)

// A Person is the [op1.Hands] of whoever sits at a terminal.
type Person struct {
	in  *bufio.Scanner
	out io.Writer
}

// NewPerson returns hands that print each step to out, and read the answer from in.
func NewPerson(in io.Reader, out io.Writer) Person { return Person{bufio.NewScanner(in), out} }

// Do waits for Enter. Any other answer, or the end of the input, declines the step.
func (p Person) Do(ctx context.Context, step op1.Step) error {
	fmt.Fprintf(p.out, "\n  On the OP-1: %s\n  Press Enter when that is done, or type q to stop: ", step.Keys)
	done := make(chan bool, 1)
	go func() { done <- p.in.Scan() && strings.TrimSpace(p.in.Text()) == "" }()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case ok := <-done:
		if !ok {
			return op1.ErrDeclined
		}
		return nil
	}
}
