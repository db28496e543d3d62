package main

import (
	"context"
	"strings"
	"time"

	"github.com/segmentio/kafka-go"
)

// Zero, the library's default, if the setting is not given.
func (c command) kafkaGoTime(name string) time.Duration {
	if c.Settings[name] == "" {
		return 0
	}
	return duration(c.Settings[name])
}

func (c command) kafkaGoBrokers() []string { return strings.Split(c.Settings["Brokers"], ",") }

func (c command) kafkaGoTransport() *kafka.Transport {
	return &kafka.Transport{ClientID: c.Settings["ClientID"], MetadataTTL: c.kafkaGoTime("MetadataTTL")}
}

func kafkaGoProduce(ctx context.Context, c command) {
	transport := c.kafkaGoTransport()
	defer transport.CloseIdleConnections()
	writer := &kafka.Writer{
		Addr: kafka.TCP(c.kafkaGoBrokers()...), Topic: c.Topic, Transport: transport,
		RequiredAcks: kafka.RequireAll, BatchTimeout: c.kafkaGoTime("BatchTimeout"),
		Balancer: kafka.BalancerFunc(func(kafka.Message, ...int) int { return 0 }),
	}
	check(writer.Compression.UnmarshalText([]byte(c.Codec)))
	defer writer.Close()
	for _, batch := range c.Batches {
		var records []kafka.Message
		for _, m := range batch.Records {
			records = append(records, kafka.Message{Key: []byte(m.Key), Value: []byte(m.Value),
				Headers: []kafka.Header{{Key: "h", Value: []byte(m.Header)}}})
		}
		check(writer.WriteMessages(ctx, records...))
	}
}

// A Reader with a GroupID does not tell what it owns, so this uses the two parts that it is made of.
func kafkaGoConsume(ctx context.Context, c command) {
	dialer := &kafka.Dialer{ClientID: c.Settings["ClientID"], Timeout: 10 * time.Second}
	group := must(kafka.NewConsumerGroup(kafka.ConsumerGroupConfig{
		ID: c.Group, Topics: []string{c.Topic}, Brokers: c.kafkaGoBrokers(), Dialer: dialer,
		HeartbeatInterval: c.kafkaGoTime("HeartbeatInterval"), JoinGroupBackoff: c.kafkaGoTime("JoinGroupBackoff"),
	}))
	defer group.Close()
	for ctx.Err() == nil {
		generation, err := group.Next(ctx)
		if err != nil {
			c.emit("note", err.Error())
			continue
		}
		for _, share := range generation.Assignments[c.Topic] {
			generation.Start(func(ctx context.Context) { kafkaGoRead(ctx, c, dialer, generation, share) })
		}
	}
}

func kafkaGoRead(ctx context.Context, c command, dialer *kafka.Dialer, generation *kafka.Generation, share kafka.PartitionAssignment) {
	c.emit("assigned", []int{share.ID})
	defer c.emit("revoked", []int{share.ID})
	reader := kafka.NewReader(kafka.ReaderConfig{
		Topic: c.Topic, Partition: share.ID, Brokers: c.kafkaGoBrokers(), Dialer: dialer, MaxWait: c.kafkaGoTime("MaxWait"),
		ReadBackoffMin: c.kafkaGoTime("ReadBackoffMin"), ReadBackoffMax: c.kafkaGoTime("ReadBackoffMax"),
	})
	defer reader.Close()
	check(reader.SetOffset(share.Offset))
	for ctx.Err() == nil {
		record, err := reader.FetchMessage(ctx)
		if err == nil {
			c.emitRecord(int32(record.Partition), record.Offset, record.Key, record.Value, record.Headers[0].Value)
			err = generation.CommitOffsets(map[string]map[int]int64{c.Topic: {share.ID: record.Offset + 1}})
		}
		if err != nil {
			c.emit("note", err.Error())
		}
	}
}

func kafkaGoAdmin(ctx context.Context, c command) any {
	transport := c.kafkaGoTransport()
	defer transport.CloseIdleConnections()
	admin := &kafka.Client{Addr: kafka.TCP(c.kafkaGoBrokers()...), Transport: transport}
	switch c.Op {
	case "create_topic":
		topics := []kafka.TopicConfig{{Topic: c.Topic, NumPartitions: int(c.Partitions), ReplicationFactor: 3}}
		check(must(admin.CreateTopics(ctx, &kafka.CreateTopicsRequest{Topics: topics})).Errors[c.Topic])
	case "grow_topic":
		topics := []kafka.TopicPartitionsConfig{{Name: c.Topic, Count: c.Partitions}}
		check(must(admin.CreatePartitions(ctx, &kafka.CreatePartitionsRequest{Topics: topics})).Errors[c.Topic])
	case "delete_topic":
		check(must(admin.DeleteTopics(ctx, &kafka.DeleteTopicsRequest{Topics: []string{c.Topic}})).Errors[c.Topic])
	case "set_config":
		resources := []kafka.IncrementalAlterConfigsRequestResource{{ResourceType: kafka.ResourceTypeTopic, ResourceName: c.Topic,
			Configs: []kafka.IncrementalAlterConfigsRequestConfig{{Name: c.Name, Value: c.Value}}}}
		check(must(admin.IncrementalAlterConfigs(ctx, &kafka.IncrementalAlterConfigsRequest{Resources: resources})).Resources[0].Error)
	case "get_config":
		resources := []kafka.DescribeConfigRequestResource{{ResourceType: kafka.ResourceTypeTopic, ResourceName: c.Topic, ConfigNames: []string{c.Name}}}
		return must(admin.DescribeConfigs(ctx, &kafka.DescribeConfigsRequest{Resources: resources})).Resources[0].ConfigEntries[0].ConfigValue
	case "group_members":
		clients := []string{}
		for _, member := range must(admin.DescribeGroups(ctx, &kafka.DescribeGroupsRequest{GroupIDs: []string{c.Group}})).Groups[0].Members {
			clients = append(clients, member.ClientID)
		}
		return clients
	case "group_offset":
		request := &kafka.OffsetFetchRequest{GroupID: c.Group, Topics: map[string][]int{c.Topic: {0}}}
		return must(admin.OffsetFetch(ctx, request)).Topics[c.Topic][0].CommittedOffset
	default:
		panic("no op " + c.Op)
	}
	return nil
}
