// Package take listens to recordings. It works on any audio, whatever made it.
//
// [Audio] is sound in memory or in any file that [Open] reads. Files stay on disk and
// every analysis reads them in blocks, so a long take needs little memory. [Create]
// records to a file as the sound arrives.
//
// With a score, [Verify] says of each note whether it was heard, and [Spectrogram]
// draws the answer over the sound.
//
// Without one, [Measure] describes a sound's levels, loudness, spectrum, pitch and
// movement, [MeasureEnvelope] its attack and release, and [Compare] how two takes
// differ. [MeasureIntelligibility] scores processed speech, and [ClassifyHit]
// guesses what kind of drum a hit is.
package take
