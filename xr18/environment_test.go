package xr18_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/xr18"
)

func fromVariables(variables map[string]string) (string, *xr18.Options, error) {
	return xr18.FromEnvironment(func(name string) string { return variables[name] })
}

func TestTheVariablesGiveTheAddressAndTheOptions(t *testing.T) {
	dir := t.TempDir()
	address, opts, err := fromVariables(map[string]string{
		"XR18_IP": " 127.0.0.1 ", "XR18_PORT": "9", "XR18_TIMEOUT": "0,5", "XR18_DATA_DIR": dir, "XR18_AUTOSAVE": "Off", "XR18_DISCOVERY": "127.0.0.2, 127.0.0.3",
		"XR18_MAX_RAISE_DB": "1", "XR18_LOUD_DB": "-2", "XR18_LR_MAX_DB": "-3", "XR18_MAX_GAIN_JUMP_DB": "4", "XR18_MAX_MUTES": "5", "XR18_MAX_PATH_RISE_DB": "6",
	})
	require.NoError(t, err)
	assert.Equal(t, "127.0.0.1:9", address)
	assert.Equal(t, &xr18.Options{
		Dir: dir, Timeout: 500 * time.Millisecond, NoSessionStart: true, Discovery: []string{"127.0.0.2", "127.0.0.3"},
		Limits: &xr18.Limits{MaxRaise: 1, Loud: -2, MainMax: -3, MaxGainJump: 4, MaxMutes: 5, MaxPathRise: 6, OutputLoud: -12},
	}, opts)

	address, opts, err = fromVariables(nil)
	require.NoError(t, err)
	assert.Empty(t, address+opts.Dir)
	assert.Equal(t, xr18.DefaultLimits(), *opts.Limits)
}

func TestEveryWrongVariableIsNamedAtOnce(t *testing.T) {
	wrong := map[string]string{
		"XR18_PORT": "1.5", "XR18_TIMEOUT": "0", "XR18_MAX_RAISE_DB": "lots", "XR18_MAX_MUTES": "-1", "XR18_AUTOSAVE": "maybe", "XR18_HOST": "127.0.0.1:x",
	}
	_, _, err := fromVariables(wrong)
	for name := range wrong {
		assert.ErrorContains(t, err, name)
	}
}
