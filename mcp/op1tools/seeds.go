package op1tools

import (
	"context"

	"github.com/backline/backline/mcp"
	"github.com/backline/backline/mcp/arg"
	"github.com/backline/backline/op1/seed"
	"github.com/backline/backline/op1/studio"
	"github.com/backline/backline/score"
	"github.com/backline/backline/score/theory"
	"github.com/backline/backline/session"
)

func (t *tools) seedTools() []mcp.Tool {
	return []mcp.Tool{
		mcp.Long("op1_capture_seed", "Listen while the person plays. Gives the notes, chords, guesses at key and tempo, the audio, and a score_id. Tell them to play once it has begun.", t.captureSeed),
		mcp.Reads("op1_list_seeds", "List this session's seeds, the newest first.", t.listSeeds),
		mcp.Reads("op1_get_seed", "Get all of a seed, with its score.", t.getSeed),
	}
}

type (
	captureSeedArgs struct {
		Wait    float64 `json:"wait_seconds" default:"60" range:"0.01,600" doc:"for the first note"`
		Max     float64 `json:"max_seconds" range:"0.01,600" doc:"default: until the player stops, or 10 minutes with the wait"`
		Silence float64 `json:"silence_seconds" default:"4" range:"0.01," doc:"with no key or pedal down ends it"`
		Name    string  `json:"name"`
	}
	seedResult struct {
		Captured bool   `json:"captured"`
		Reason   string `json:"reason,omitempty"`
		ScoreID  string `json:"score_id,omitempty"`
		*session.Seed
		Score    *score.Score `json:"score,omitempty"`
		More     string       `json:"more,omitempty"`
		Warnings []string     `json:"warnings,omitempty"`
	}
)

func (t *tools) captureSeed(ctx context.Context, in captureSeedArgs) (mcp.Work[seedResult], error) {
	job := studio.Capture{Name: in.Name, Options: seed.Options{Wait: arg.Duration(in.Wait), Max: arg.Duration(in.Max), Silence: arg.Duration(in.Silence)}}
	return work(ctx, t, "op1_capture_seed", job, func(done *studio.Result) seedResult {
		if done.Seed == nil {
			return seedResult{Reason: done.Summary}
		}
		out := resultOfSeed(done.Seed)
		if done.Seed.ID != "" { // or this may be the only copy
			out = out.brief()
		}
		out.Warnings = done.Warnings
		return out
	})
}

// resultOfSeed gives the seed's id as its score's too, since any tool that takes a score reads a seed.
func resultOfSeed(s *session.Seed) seedResult {
	return seedResult{Captured: true, ScoreID: s.ID, Seed: s, Score: s.Score()}
}

// brief shortens the lists of a long seed.
func (r seedResult) brief() seedResult {
	const mostNotes, mostChords, mostMoves, mostNames = 60, 24, 8, 96
	s := *r.Seed
	if len(s.Notes) <= mostChords && len(s.Moves) <= mostMoves {
		return r
	}
	s.Notes, s.Chords = s.Notes[:min(len(s.Notes), mostNotes)], s.Chords[:min(len(s.Chords), mostChords)]
	s.Moves, s.Progression = s.Moves[:min(len(s.Moves), mostMoves)], s.Progression[:min(len(s.Progression), mostNames)]
	r.Seed, r.Score, r.More = &s, nil, "long lists are cut short here; op1_get_seed gives all of them, and the score"
	return r
}

type getSeedArgs struct {
	ID string `json:"seed_id" required:"true"`
}

func (t *tools) getSeed(_ context.Context, in getSeedArgs) (seedResult, error) {
	s, err := t.home.Seed(in.ID)
	if err != nil {
		return seedResult{}, err
	}
	return resultOfSeed(s), nil
}

type (
	listSeedsArgs struct {
		Skip int `json:"skip" range:"0,"`
	}
	seedList struct {
		Seeds []seedSummary `json:"seeds"`
		Total int           `json:"total"`
	}
	seedSummary struct {
		ID          string             `json:"id"`
		Progression []string           `json:"progression"` // how it begins
		Keys        []theory.KeyGuess  `json:"key_guesses"`
		Tempo       *theory.TempoGuess `json:"tempo_guess"`
		Simulated   bool               `json:"simulated,omitempty"`
		Problem     string             `json:"problem,omitempty"`
	}
)

func (t *tools) listSeeds(_ context.Context, in listSeedsArgs) (seedList, error) {
	const mostSeeds, mostNames = 25, 16
	ids, err := t.home.Seeds()
	out := seedList{Total: len(ids)}
	ids = ids[min(in.Skip, len(ids)):]
	for _, id := range ids[:min(len(ids), mostSeeds)] {
		s, err := t.home.Seed(id)
		if err != nil {
			out.Seeds = append(out.Seeds, seedSummary{ID: id, Problem: err.Error()})
			continue
		}
		out.Seeds = append(out.Seeds, seedSummary{
			ID: id, Progression: s.Progression[:min(len(s.Progression), mostNames)],
			Keys: s.Keys[:min(len(s.Keys), 2)], Tempo: s.Tempo, Simulated: s.Simulated, Problem: s.Incomplete,
		})
	}
	return out, err
}
