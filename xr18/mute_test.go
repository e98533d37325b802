package xr18_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/xr18"
	"github.com/backline/backline/xr18/xr18test"
)

const annaOn, benOn = "/ch/11/mix/on", "/ch/12/mix/on"

// onEveryDesk runs a test with both vocals in mute group 1 and in DCA 2. Anna alone
// is sent to bus 5, and Ben to bus 6.
func onEveryDesk(t *testing.T, test func(r rig)) {
	for name, desk := range map[string]struct {
		opts  xr18test.Options
		prefs []string
	}{
		"soft":                     {},
		"hard":                     {prefs: []string{"/-prefs/hardmute", "1", "/-prefs/dcamute", "1"}},
		"soft, but acting as hard": {opts: xr18test.Options{AlwaysHardMutes: true}},
	} {
		t.Run(name, func(t *testing.T) {
			desk.opts.RoundTrip = time.Millisecond
			withRig(t, &desk.opts, nil, func(r rig) {
				r.set(desk.prefs...)
				r.set("/ch/11/grp/mute", "1", "/ch/12/grp/mute", "1", "/ch/11/grp/dca", "2", "/ch/12/grp/dca", "2", "/ch/11/mix/05/level", "-20", "/ch/12/mix/06/level", "-20")
				test(r)
			})
		})
	}
}

// vocalsHeard says by the meters whether Anna and Ben sound.
func (r rig) vocalsHeard() [2]bool {
	levels := r.sim.Levels(xr18.OutputMeters, 0)
	return [2]bool{levels[4] > math.Inf(-1), levels[5] > math.Inf(-1)}
}

func TestAMicrophoneMutedByHandNeverOpensWithItsGroup(t *testing.T) {
	for _, group := range []string{"mute1", "dca2"} {
		onEveryDesk(t, func(r rig) {
			r.set(benOn, "0")
			before, other := r.sim.Board(), r.another(nil)
			events := other.watch()
			for _, letGo := range []func(){
				func() { r.apply(r.planUndo(1)) },
				func() { r.do(xr18.MuteGroup(group, false)) },
			} {
				r.do(xr18.MuteGroup(group, true))
				assert.Equal(r, [2]bool{false, false}, r.vocalsHeard())
				letGo()
				assert.Equal(r, [2]bool{true, false}, r.vocalsHeard())
				r.requireBoard(before)
			}
			time.Sleep(time.Second)
			assert.NotContains(r, events(), `outside ch12 "Vox Ben" on: OFF -> ON`, "not even for a moment")
		})
	}
}

func TestAMuteMadeWhileTheGroupIsEngagedOutlastsIt(t *testing.T) {
	onEveryDesk(t, func(r rig) {
		r.do(xr18.MuteGroup("mute1", true))
		r.do(xr18.Mute("vox ben"))
		r.do(xr18.MuteGroup("mute1", false))
		assert.Equal(r, [2]bool{true, false}, r.vocalsHeard())

		r.apply(r.planUndo(1))
		assert.Equal(r, [2]bool{false, false}, r.vocalsHeard())
		r.do(xr18.MuteGroup("mute1", false))
		assert.Equal(r, [2]bool{true, false}, r.vocalsHeard())
	})
}

func TestAStripStaysMutedWhileAnyOfItsGroupsIsEngaged(t *testing.T) {
	onEveryDesk(t, func(r rig) {
		r.do(xr18.JoinGroup("mute2", "vox ben"), xr18.MuteGroup("mute2", true))
		r.do(xr18.MuteGroup("mute1", true))
		r.do(xr18.MuteGroup("mute1", false))
		assert.Equal(r, [2]bool{true, false}, r.vocalsHeard())
		r.do(xr18.LeaveGroup("mute2", "vox ben"))
		assert.Equal(r, [2]bool{true, true}, r.vocalsHeard())
	})
}

func TestAGroupThatAnotherAppEngagedIsReleasedTheSameWay(t *testing.T) {
	onEveryDesk(t, func(r rig) {
		r.set(benOn, "0")
		r.plan()
		time.Sleep(3 * time.Second)
		r.set("/config/mute/1", "1")
		r.do(xr18.MuteGroup("mute1", false))
		assert.Equal(r, [2]bool{true, false}, r.vocalsHeard())
	})
}

func TestTheMembersThatASoftGroupSwitchesAreReportedAndJournalled(t *testing.T) {
	withBand(t, func(r rig) {
		r.set("/ch/11/grp/mute", "1")
		before := r.sim.Board()
		result := r.do(xr18.MuteGroup("mute1", true))
		require.Equal(r, "OFF", r.shows(annaOn))
		assert.ElementsMatch(r, texts(before.Diff(r.sim.Board())), texts(result.Changes))
		assert.Equal(r, texts(result.Changes), texts(r.history()[0].Changes))
	})
}

func TestAHandMuteCloseToItsGroupsIsStillOne(t *testing.T) {
	for name, mute := range map[string]func(r rig){
		"in one call": func(r rig) { r.do(xr18.Mute("vox ben"), xr18.MuteGroup("mute1", true)) },
		"in another app": func(r rig) {
			r.set(benOn, "0")
			time.Sleep(500 * time.Millisecond)
			r.set("/config/mute/1", "1")
		},
	} {
		onEveryDesk(t, func(r rig) {
			r.plan()
			mute(r)
			r.do(xr18.MuteGroup("mute1", false))
			assert.Equal(r, [2]bool{true, false}, r.vocalsHeard(), name)
		})
	}
}

func TestUndoingAGroupLeavesALaterMute(t *testing.T) {
	withBand(t, func(r rig) {
		r.set("/ch/11/grp/mute", "1", "/ch/12/grp/mute", "1")
		r.do(xr18.MuteGroup("mute1", true))
		r.do(xr18.Mute("vox ben"))
		r.apply(r.planUndo(1))
		assert.Equal(r, []string{"ON", "OFF"}, []string{r.shows(annaOn), r.shows(benOn)})

		r.do(xr18.Mute("vox anna"))
		r.do(xr18.Mute("vox anna"))
		assert.Len(r, r.history()[0].Changes, 1)
		r.apply(r.planUndo(1))
		assert.Equal(r, "ON", r.shows(annaOn), "saying it twice is still one step")
	})
}
