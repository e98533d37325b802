// Package sound finds out what an OP-1 sounds like, by playing it and listening.
//
// [Audition] plays a note or a chord and measures it. [Audit] describes a slot in
// words, which an [Index] keeps and searches: "warm slow pad". [Search] turns the
// knobs toward such a description, [Sweep] measures what one knob does, and
// [MapKit] names the drum on each key. [DetectMode] tells a synth from a kit.
//
// Everything goes through [op1.Device.Run], so constraints apply, and a call that
// would be refused at any point sends nothing. The words are guesses from
// measurements, and each result carries the numbers behind them.
//
// The unit keeps what is done to a slot's knobs, and MIDI cannot bring the stored
// sound back. [BackupOf] says whether a backup can. Nothing here asks first; the
// jobs of package studio do.
package sound
