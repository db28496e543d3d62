package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// An indexer indexes each order at least once, with a goroutine for each partition of a batch.
// It asks each partition's leader how far behind it is, and watches the nodes.
type indexer struct {
	client  *kgo.Client
	leaders sync.Map // From partition to node.
}

func runIndexer(stop context.Context) {
	service := indexer{client: newClient("indexer")}
	go service.watchNodes(stop)
	consume(stop, service.client, func(batch kgo.Fetches) {
		var workers sync.WaitGroup
		for partition, orders := range byPartition(batch) {
			workers.Go(func() { service.index(partition, orders) })
		}
		workers.Wait()
	})
}

func (service *indexer) index(partition int32, orders []*kgo.Record) {
	end, err := service.endOffset(partition)
	for ; err != nil; end, err = service.endOffset(partition) {
		log.Print("waiting for Kafka: ", err)
		if bug != "cached_leader" {
			service.leaders.Delete(partition)
		}
		time.Sleep(100 * time.Millisecond)
	}
	file, err := os.OpenFile(filepath.Join(folder, "index"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	check(err)
	for _, order := range orders {
		time.Sleep(5 * time.Millisecond) // The search engine's round trip.
		_, err := fmt.Fprintf(file, "%s\n", order.Value)
		check(err)
	}
	check(file.Close())
	log.Printf("partition %d lags by %d", partition, end-orders[len(orders)-1].Offset-1)
}

func (service *indexer) endOffset(partition int32) (int64, error) {
	current, _, err := service.client.PartitionLeader("orders", partition)
	if err != nil || current < 0 {
		return 0, errors.Join(errors.New("no leader is known"), err)
	}
	leader, _ := service.leaders.LoadOrStore(partition, current)
	wanted := kmsg.NewListOffsetsRequestTopicPartition()
	wanted.Partition, wanted.Timestamp = partition, -1
	request := kmsg.NewPtrListOffsetsRequest()
	request.Topics = []kmsg.ListOffsetsRequestTopic{
		{Topic: "orders", Partitions: []kmsg.ListOffsetsRequestTopicPartition{wanted}},
	}
	reply, err := request.RequestWith(context.Background(), service.client.Broker(int(leader.(int32))))
	if err != nil {
		return 0, err
	}
	answer := reply.Topics[0].Partitions[0]
	return answer.Offset, kerr.ErrorForCode(answer.ErrorCode)
}

func (service *indexer) watchNodes(stop context.Context) {
	misses := 0
	for range time.Tick(200 * time.Millisecond) {
		var failure error
		for _, node := range service.client.SeedBrokers() {
			_, err := node.Request(stop, kmsg.NewPtrApiVersionsRequest())
			failure = errors.Join(failure, err)
		}
		if stop.Err() != nil {
			return
		}
		if failure == nil {
			misses = 0
			continue
		}
		log.Print(failure)
		if misses++; misses == 3 && bug == "any_node_down_is_fatal" {
			log.Fatal("Kafka is down")
		}
	}
}
