// Command table prints the accuracy table of docs/listening.md.
//
//	BACKLINE_CORPUS=DIR go run ./take/internal/accuracy/table [SECTION...]
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/backline/backline/take/internal/accuracy"
)

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "table:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, wanted []string) error {
	root := os.Getenv("BACKLINE_CORPUS")
	var names []string
	for _, section := range accuracy.Sections {
		names = append(names, section.Name)
	}
	for _, name := range wanted {
		if !slices.Contains(names, name) {
			return fmt.Errorf("no section %q; choose from %v", name, names)
		}
	}
	fmt.Println("| Measure | Result | Target |\n|---|---|---|")
	var failures []error
	for _, section := range accuracy.Sections {
		if len(wanted) > 0 && !slices.Contains(wanted, section.Name) {
			continue
		}
		if root == "" && !section.Generated {
			fmt.Fprintf(os.Stderr, "table: %s is left out: it needs BACKLINE_CORPUS, the folder that holds listening/manifest.json\n", section.Name)
			continue
		}
		rows, err := section.Measure(ctx, accuracy.Corpus(filepath.Join(root, "listening")))
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", section.Name, err))
		}
		for _, row := range rows {
			fmt.Println(row)
		}
	}
	return errors.Join(failures...)
}
