// Package op1tools provides the MCP tools for the OP-1 field.
//
// A tool turns its arguments into a job of package studio, and what was observed
// into its result. Those that op-bridge also has keep its names and arguments.
package op1tools
