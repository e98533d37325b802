package xr18_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/backline/backline/xr18"
	"github.com/backline/backline/xr18/xr18test"
)

func Example() {
	ctx := context.Background()
	sim := xr18test.New(nil)
	defer sim.Close()
	mixer, _ := sim.Client(nil) // or xr18.New("192.168.1.50", &xr18.Options{Dir: folder})
	defer mixer.Close()

	plan, _ := mixer.Plan(ctx, xr18.RaiseSend("click", "Anna", 3), xr18.Mute("Talkback"))
	done, _ := mixer.Apply(ctx, plan)
	for _, change := range done.Changes {
		fmt.Println(change, *change.Landed)
	}

	undo, _ := mixer.PlanUndo(ctx, 1)
	done, _ = mixer.Apply(ctx, undo)
	fmt.Println(done.Changes[0])
	// Output:
	// ch14 "Talkback" on: ON -> OFF true
	// ch13 "Click" to bus1 "Anna" level: -24 dB -> -21 dB true
	// ch13 "Click" to bus1 "Anna" level: -21 dB -> -24 dB
}

func ExampleRiskError() {
	ctx := context.Background()
	sim := xr18test.New(nil)
	defer sim.Close()
	mixer, _ := sim.Client(nil)
	defer mixer.Close()

	plan, _ := mixer.Plan(ctx, xr18.SetFader("bass", 2))
	_, err := mixer.Apply(ctx, plan)
	if risky, ok := errors.AsType[*xr18.RiskError](err); ok {
		fmt.Println(risky.Plan.Risks()[0].Reason)
		risky.Plan.Confirm() // once a person has agreed
		_, err = mixer.Apply(ctx, risky.Plan)
	}
	fmt.Println(err)
	// Output:
	// ch6 "Bass" fader: -6 dB -> +2 dB (a rise of more than 6 dB that ends above -10 dB)
	// <nil>
}

func ExampleClient_Panic() {
	ctx := context.Background()
	sim := xr18test.New(nil)
	defer sim.Close()
	mixer, _ := sim.Client(nil)
	defer mixer.Close()

	_, _ = mixer.Panic(ctx)
	fmt.Println(sim.Get("/lr/mix/on"))

	plan, _ := mixer.PlanRestore(ctx) // it has risks if anything would come back louder
	_, _ = mixer.Apply(ctx, plan)
	fmt.Println(sim.Get("/lr/mix/on"))
	// Output:
	// OFF
	// ON
}
