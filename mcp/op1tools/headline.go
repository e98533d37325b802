package op1tools

import (
	"github.com/backline/backline/op1"
	"github.com/backline/backline/session"
)

// headline gives get_status the mode and the constraints, which bind only the OP-1.
func (t *tools) headline() any {
	config, err := t.home.Config()
	if err != nil {
		return nil // it is among the notices
	}
	return struct {
		Mode        session.Mode    `json:"mode"`
		Constraints op1.Constraints `json:"constraints"`
	}{config.Mode, config.Constraints}
}
