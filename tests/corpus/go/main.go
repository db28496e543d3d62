// The Go services, in one program: services NAME [BUG].
package main

import (
	"context"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

var (
	bug    = "none"
	folder = os.Getenv("MINI_BROKER_RUN_DIR")
)

var services = map[string]struct {
	run  func(stop context.Context)
	bugs []string
}{
	"indexer": {runIndexer, []string{"cached_leader", "any_node_down_is_fatal"}},
	"outbox":  {runOutbox, []string{"marked_before_send", "duplicate_skips_relay"}},
	"collector": {runCollector, []string{
		"ready_closed_twice", "cancelled_work_marked", "first_broker_only", "retry_overtaken",
	}},
}

func main() {
	if len(os.Args) < 2 || services[os.Args[1]].run == nil {
		log.Fatal("usage: services NAME [BUG]")
	}
	service := services[os.Args[1]]
	if len(os.Args) > 2 {
		bug = os.Args[2]
	}
	if bug != "none" && !slices.Contains(service.bugs, bug) {
		log.Fatal("no such bug: ", bug)
	}
	stop, cancel := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer cancel()
	// After SIGTERM the service has five seconds.
	context.AfterFunc(stop, func() { time.AfterFunc(5*time.Second, func() { os.Exit(0) }) })
	service.run(stop)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Go runs in real time, so franz-go has the preset's short waits, and soon sees a new partition.
func newClient(group string, options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(options,
		kgo.SeedBrokers(strings.Split(os.Getenv("KAFKA_BOOTSTRAP_SERVERS"), ",")...),
		kgo.ConsumerGroup(group),
		kgo.ConsumeTopics("orders"),
		kgo.DisableAutoCommit(),
		kgo.BlockRebalanceOnPoll(),
		kgo.HeartbeatInterval(10*time.Millisecond),
		kgo.FetchMaxWait(10*time.Millisecond),
		kgo.ProducerLinger(0),
		kgo.RetryBackoffFn(func(int) time.Duration { return 10 * time.Millisecond }),
		kgo.MetadataMinAge(10*time.Millisecond),
		kgo.MetadataMaxAge(500*time.Millisecond),
	)...)
	check(err)
	return client
}

// consume commits each batch once it is handled. A commit that fails is made again in the next turn.
func consume(stop context.Context, client *kgo.Client, handle func(kgo.Fetches)) {
	defer client.CloseAllowingRebalance()
	for stop.Err() == nil {
		turn, cancel := context.WithTimeout(stop, 200*time.Millisecond)
		batch := client.PollRecords(turn, 4)
		cancel()
		handle(batch)
		if err := client.CommitUncommittedOffsets(context.Background()); err != nil {
			log.Print(err)
		}
		client.AllowRebalance()
	}
}

// byPartition leaves out the partitions that have only an error.
func byPartition(batch kgo.Fetches) map[int32][]*kgo.Record {
	orders := map[int32][]*kgo.Record{}
	batch.EachRecord(func(order *kgo.Record) {
		orders[order.Partition] = append(orders[order.Partition], order)
	})
	return orders
}
