// franz-go's kfake, as a peer in the benchmark.
//
//	kfake serve      prints an address, and serves one node until standard input closes
//	kfake lifecycle  prints the median milliseconds to start three nodes, ask for Metadata and stop
package main

import (
	"encoding/binary"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// The first commit of a group named "evicted-..." is refused as if its member had been evicted.
func refuseFirstCommits(cluster *kfake.Cluster) {
	const illegalGeneration = 22
	refused := map[string]bool{}
	cluster.ControlKey(int16(kmsg.OffsetCommit), func(given kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		request := given.(*kmsg.OffsetCommitRequest)
		if !strings.HasPrefix(request.Group, "evicted-") || refused[request.Group] {
			return nil, nil, false
		}
		refused[request.Group] = true
		response := request.ResponseKind().(*kmsg.OffsetCommitResponse)
		response.Topics = []kmsg.OffsetCommitResponseTopic{{
			Topic:      request.Topics[0].Topic,
			Partitions: []kmsg.OffsetCommitResponseTopicPartition{{ErrorCode: illegalGeneration}},
		}}
		return response, nil, true
	})
}

func serve() {
	cluster := kfake.MustCluster(kfake.NumBrokers(1), kfake.GroupMinSessionTimeout(time.Millisecond),
		kfake.BrokerConfigs(map[string]string{"group.consumer.heartbeat.interval.ms": "1"}))
	defer cluster.Close()
	refuseFirstCommits(cluster)
	fmt.Println(cluster.ListenAddrs()[0])
	must(io.Copy(io.Discard, os.Stdin))
}

func startAskStop(frame []byte) time.Duration {
	started := time.Now()
	cluster := kfake.MustCluster(kfake.NumBrokers(3), kfake.SeedTopics(1, "t"))
	socket := must(net.Dial("tcp", cluster.ListenAddrs()[0]))
	must(socket.Write(frame))
	length := make([]byte, 4)
	must(io.ReadFull(socket, length))
	must(io.ReadFull(socket, make([]byte, binary.BigEndian.Uint32(length))))
	socket.Close()
	cluster.Close()
	return time.Since(started)
}

func lifecycle() {
	frame := kmsg.NewRequestFormatter().AppendRequest(nil, &kmsg.MetadataRequest{Version: 2}, 1)
	times := make([]time.Duration, 21)
	for i := range times {
		times[i] = startAskStop(frame)
	}
	slices.Sort(times)
	fmt.Println(times[len(times)/2].Seconds() * 1000)
}

func main() {
	map[string]func(){"serve": serve, "lifecycle": lifecycle}[os.Args[1]]()
}
