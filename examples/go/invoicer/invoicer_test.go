package invoicer

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"mini-broker.test/minibroker"
)

type service func(context.Context, ...kgo.Opt) error

func quickOptions(brokers []string) []kgo.Opt {
	const soon = 10 * time.Millisecond
	return []kgo.Opt{kgo.SeedBrokers(brokers...), kgo.ProducerLinger(0), kgo.HeartbeatInterval(soon),
		kgo.MetadataMinAge(soon), kgo.RetryBackoffFn(func(int) time.Duration { return soon })}
}

func invoiceTwoOrders(kafka *minibroker.Cluster, run service) []string {
	kafka.CreateTopic("orders", 1).Append(minibroker.Values("tea", "jam")...)
	invoices := kafka.CreateTopic("invoices", 1)
	kafka.SpawnInstances(minibroker.Deployment{Name: "invoicer"}, func(ctx context.Context, me minibroker.Instance) error {
		return run(ctx, quickOptions(me.Brokers)...)
	})
	kafka.Eventually(minibroker.Drained("invoicer"))
	return minibroker.ValuesOf(invoices.Records(minibroker.ReadCommitted))
}

var eachOnce = []string{"invoice for tea", "invoice for jam"}

func TestAnEvictionRepeatsAnInvoiceUnlessItIsInATransaction(t *testing.T) {
	for name, test := range map[string]struct {
		run  service
		want []string
	}{
		"at least once": {AtLeastOnce, append(eachOnce, "invoice for jam")},
		"exactly once":  {ExactlyOnce, eachOnce},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			kafka := minibroker.Start(t)
			kafka.When(minibroker.AboutToCommit("invoicer").Partition("orders", 0).Record(1)).Then(minibroker.EvictMember())
			if got := invoiceTwoOrders(kafka, test.run); !slices.Equal(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func writesEachInvoiceOnce(run service) func(testing.TB, *minibroker.Cluster) {
	return func(t testing.TB, kafka *minibroker.Cluster) {
		if got := invoiceTwoOrders(kafka, run); !slices.Equal(got, eachOnce) {
			t.Errorf("got %q, want %q", got, eachOnce)
		}
	}
}

func TestTheExplorerFindsNothingInTheTransaction(t *testing.T) {
	t.Parallel()
	minibroker.Explore(t, writesEachInvoiceOnce(ExactlyOnce),
		minibroker.WithFaults(minibroker.FaultEviction), minibroker.WithoutPairs(), minibroker.WithParallel(4))
}

func TestTheExplorerFindsTheRepeatedInvoice(t *testing.T) {
	t.Parallel()
	for _, fault := range []minibroker.Fault{minibroker.FaultEviction, minibroker.FaultCrash} {
		found := &expectedFailure{TB: t}
		minibroker.Explore(found, writesEachInvoiceOnce(AtLeastOnce), minibroker.WithFaults(fault), minibroker.WithoutPairs(), minibroker.WithParallel(4))
		for _, want := range []string{string(fault), "invoicer_test.go:", "kafka.When(minibroker.", "MINI_BROKER_REPLAY="} {
			if !strings.Contains(found.text, want) {
				t.Errorf("%q is not in:\n%s", want, found.text)
			}
		}
	}
}

func TestACrashLosesNoInvoice(t *testing.T) {
	t.Parallel()
	minibroker.Explore(t, func(t testing.TB, kafka *minibroker.Cluster) {
		kafka.CreateTopic("orders", 1).Append(minibroker.Values("tea")...)
		kafka.CreateTopic("invoices", 1)
		// It returns an error if it is crashed during a write, which must not count against it.
		kafka.Spawn(func(ctx context.Context) error { return AtLeastOnce(ctx, quickOptions(kafka.Brokers())...) })
		kafka.Eventually(minibroker.Drained("invoicer"))
		kafka.Require(minibroker.HasRecord("invoices").Containing("tea"))
	}, minibroker.WithFaults(minibroker.FaultCrash), minibroker.WithoutPairs(), minibroker.WithParallel(4))
}

// An expectedFailure keeps what would have failed the test.
type expectedFailure struct {
	testing.TB
	text string
}

func (e *expectedFailure) Error(args ...any) { e.text += fmt.Sprint(args...) }
