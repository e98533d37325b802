package cli

import (
	"bufio"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// terminal returns the descriptor of a stream that a person is at.
func terminal(stream any) (fd int, ok bool) {
	f, isFile := stream.(*os.File)
	if !isFile {
		return 0, false
	}
	return int(f.Fd()), term.IsTerminal(int(f.Fd()))
}

func (a *App) interactive() bool {
	_, ok := terminal(a.stdin)
	return ok
}

// ask prints a question on stderr and returns the line typed, or "" if there is none.
func (a *App) ask(question string) string {
	fmt.Fprint(a.stderr, question+" ")
	if a.answers == nil {
		a.answers = bufio.NewReader(a.stdin)
	}
	typed := make(chan string, 1)
	go func() {
		line, _ := a.answers.ReadString('\n') // the end of the input is no answer
		typed <- line
	}()
	select {
	case line := <-typed:
		return strings.TrimSpace(line)
	case <-a.ctx.Done():
		return ""
	}
}

// agrees asks a question whose answer is no unless it is yes.
func (a *App) agrees(question string) bool {
	answer := strings.ToLower(a.ask(question + " [y/N]"))
	return answer == "y" || answer == "yes"
}

// printable keeps text from a model or a device from working the terminal.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return '\uFFFD'
		}
		return r
	}, s)
}

var plainWord = regexp.MustCompile(`^[\w./:,=@+-]+$`)

// shellQuote writes a word for a person to paste into their shell.
func shellQuote(word string) string {
	switch {
	case plainWord.MatchString(word):
		return word
	case runtime.GOOS == "windows":
		return `"` + strings.ReplaceAll(word, `"`, `\"`) + `"`
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
