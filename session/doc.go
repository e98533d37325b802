// Package session keeps what a program has played and learnt, in one folder of
// plain files: the home.
//
// A [Home] holds the settings and the musician's constraints, named sessions
// with their takes and scores, and secrets. [OP1]
// lends the instrument to one caller at a time, across processes. Several
// programs may share a home, and one that op-bridge wrote opens as it is.
package session
