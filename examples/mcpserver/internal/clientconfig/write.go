package clientconfig

import (
	"bytes"
	"fmt"
	"path/filepath"
	"time"

	"github.com/backline/backline/internal/store"
)

// Write merges the server's entry into the client's file at path, and returns
// the path of the backup that it made first, if the file was there and changed.
func (c Client) Write(path string, s Server) (backup string, err error) {
	if path == "" || c.Format != JSON && c.Format != TOML {
		return "", fmt.Errorf("%s has no file that can be written for you; run this without --write, and enter what it prints", c.Name)
	}
	target, err := filepath.EvalSymlinks(path)
	if err == nil {
		path = target // a link into someone's dotfiles stays a link
	}
	old, err := store.ReadFile(path, store.MaxDocument)
	if store.IgnoreMissing(err) != nil {
		return "", err
	}
	merged, err := c.Merge(old, s)
	if err != nil {
		return "", fmt.Errorf("%s was left alone: %w; run this without --write, and add the entry by hand", path, err)
	}
	if bytes.Equal(merged, old) {
		return "", nil
	}
	if old != nil {
		stem := filepath.Base(path) + time.Now().Format(".20060102-150405")
		backup, err = store.WriteNew(filepath.Dir(path), stem, ".bak", old)
		if err != nil {
			return "", err
		}
	}
	return backup, store.WriteFile(path, merged)
}
