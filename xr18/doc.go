// Package xr18 is an exact, checked and undoable client for the Behringer XR18
// and the other X AIR and Midas MR mixers.
//
// The mixer acknowledges nothing and reports no errors. So every write goes
// through one planner: [Client.Plan] turns [Edit] values into changes, from
// freshly read values, and lists their [Risk] values. [Client.Apply] journals
// the changes, sends what gets quieter first, reads everything back and sends
// again what was lost. [Client.PlanUndo] takes any of it back, also after a
// restart.
//
// The risks come from a model of what reaches each output: see [Limits]. A plan
// that only mutes and cuts is stopped by no disk and no lock, and [Client.Panic]
// silences everything.
//
// Strips are named by id ("ch3", "bus/2", "lr"), by the name on the mixer, by a
// generic label ("main", "monitor 2") or by an alias: see [Board.Resolve].
//
// The package was written from other projects' measurements and the maker's
// documents, and tested against the simulator in package xr18test, not against
// hardware.
package xr18
