// Package tape records parts to the OP-1 field's four-track tape without
// spoiling it, and makes stems of the tape: by playing all of it ([Deck.Backup]),
// or from its files ([OpenFolder]).
//
// The tape is easy to spoil. Only a person can arm it, any note then starts it,
// it always overdubs, and nothing sent over MIDI can take a recording back. Nor
// does the live sound show whether anything was recorded. So [Deck.Record]
// works in steps:
//
//  1. It cancels any arm, sets the tempo and the sound, and plays the stretch
//     back to see that the track is empty. If it is not, it copies the whole
//     track and asks for it to be cleared.
//  2. It goes to the start bar and asks for the track to be armed. From here on
//     the device refuses every other note.
//  3. It plays the part, and stops at once if the sound is on the wrong track.
//  4. It plays the stretch back again and looks for what was not there before.
//
// With [Options.Hands] that is one call. Without, Record returns a [*WaitingError]
// whenever it needs the person, and the same call is made again afterwards, in
// this process or another.
package tape
