// Package mcp serves Go functions as tools over the Model Context Protocol.
// It compiles no device: the tools are in the packages below it, and
// examples/owntool serves one of those beside a tool of its own.
//
// A tool is a name, a description and a function from an argument struct to a
// result struct:
//
//	mcp.Reads("add", "Add two numbers.", func(ctx context.Context, in addArgs) (sum, error) { ... })
//
// Arguments are decoded forgivingly (numbers as strings, keys in any case, an
// object sent as a string), and every problem is reported at once. These
// struct tags describe an argument besides json, for the schema and the check:
//
//	doc:"what it is"   required:"true"   default:"100"   range:"1,16"   enum:"synth,drum"
//
// A type with its own UnmarshalJSON may give its schema from a method
// JSONSchema() string.
//
// What every tool would otherwise repeat is done here, once: long work as jobs
// with progress ([Long]), putting a risky move to the person ([Confirm]),
// steps that need hands ([NeedHands]), and which files may be touched
// ([ReadPath], [WritePath]). Every [Server] also has the tools get_status,
// get_guide, job_status, list_jobs and cancel_job.
package mcp
