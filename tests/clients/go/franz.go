package main

import (
	"context"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

func franzOptions(settings map[string]string) (options []kgo.Opt) {
	for name, value := range settings {
		options = append(options, franzOption(name, value))
	}
	return append(options, kgo.RecordPartitioner(kgo.ManualPartitioner()))
}

func franzOption(name, value string) kgo.Opt {
	switch name {
	case "SeedBrokers":
		return kgo.SeedBrokers(strings.Split(value, ",")...)
	case "ClientID":
		return kgo.ClientID(value)
	case "RetryBackoffFn":
		return kgo.RetryBackoffFn(func(int) time.Duration { return duration(value) })
	case "MetadataMinAge":
		return kgo.MetadataMinAge(duration(value))
	case "ProducerLinger":
		return kgo.ProducerLinger(duration(value))
	case "FetchMaxWait":
		return kgo.FetchMaxWait(duration(value))
	case "HeartbeatInterval":
		return kgo.HeartbeatInterval(duration(value))
	case "RequestTimeoutOverhead":
		return kgo.RequestTimeoutOverhead(duration(value))
	}
	panic("no option " + name)
}

func franzProduce(ctx context.Context, c command) {
	codec := map[string]kgo.CompressionCodec{
		"none": kgo.NoCompression(), "gzip": kgo.GzipCompression(), "snappy": kgo.SnappyCompression(),
		"lz4": kgo.Lz4Compression(), "zstd": kgo.ZstdCompression(),
	}[c.Codec]
	options := append(franzOptions(c.Settings), kgo.ProducerBatchCompression(codec))
	transactional := c.TransactionalID != ""
	if transactional {
		options = append(options, kgo.TransactionalID(c.TransactionalID))
	}
	producer := must(kgo.NewClient(options...))
	defer producer.Close()
	for _, batch := range c.Batches {
		if transactional {
			check(producer.BeginTransaction())
		}
		var records []*kgo.Record
		for _, m := range batch.Records {
			records = append(records, &kgo.Record{Topic: c.Topic, Key: []byte(m.Key), Value: []byte(m.Value),
				Headers: []kgo.RecordHeader{{Key: "h", Value: []byte(m.Header)}}})
		}
		check(producer.ProduceSync(ctx, records...).FirstErr())
		if transactional {
			check(producer.EndTransaction(ctx, kgo.TransactionEndTry(!batch.Abort)))
		}
	}
}

func franzConsume(ctx context.Context, c command) {
	report := func(event string) func(context.Context, *kgo.Client, map[string][]int32) {
		return func(_ context.Context, _ *kgo.Client, topics map[string][]int32) {
			c.emit(event, append([]int32{}, topics[c.Topic]...))
		}
	}
	options := append(franzOptions(c.Settings),
		kgo.ConsumerGroup(c.Group), kgo.ConsumeTopics(c.Topic), kgo.DisableAutoCommit(),
		kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()), kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.OnPartitionsAssigned(report("assigned")), kgo.OnPartitionsRevoked(report("revoked")),
		kgo.OnPartitionsLost(report("revoked")))
	switch c.Protocol {
	case "eager":
		options = append(options, kgo.Balancers(kgo.RangeBalancer()))
	case "kip848":
		options = append(options, kgo.ServerSideBalancer())
	}
	uninterrupted := context.Background()
	each := func(poll func(context.Context, int) kgo.Fetches, finish func(*kgo.Record) error) {
		for ctx.Err() == nil {
			fetches := poll(ctx, 1)
			fetches.EachError(func(_ string, _ int32, err error) { c.emit("note", err.Error()) })
			fetches.EachRecord(func(record *kgo.Record) {
				c.emitRecord(record.Partition, record.Offset, record.Key, record.Value, record.Headers[0].Value)
				if err := finish(record); err != nil {
					c.emit("note", err.Error())
				}
			})
		}
	}
	if c.ForwardTo == "" {
		consumer := must(kgo.NewClient(options...))
		defer consumer.Close()
		each(consumer.PollRecords, func(record *kgo.Record) error {
			return consumer.CommitRecords(uninterrupted, record)
		})
		return
	}
	session := must(kgo.NewGroupTransactSession(append(options, kgo.TransactionalID(c.TransactionalID))...))
	defer session.Close()
	each(session.PollRecords, func(record *kgo.Record) error {
		check(session.Begin())
		check(session.ProduceSync(uninterrupted, &kgo.Record{Topic: c.ForwardTo, Value: record.Value}).FirstErr())
		must(session.End(uninterrupted, kgo.TryCommit))
		return nil
	})
}

func franzAdmin(ctx context.Context, c command) any {
	admin := must(kadm.NewOptClient(franzOptions(c.Settings)...))
	defer admin.Close()
	switch c.Op {
	case "create_topic":
		must(admin.CreateTopic(ctx, c.Partitions, 3, nil, c.Topic))
	case "grow_topic":
		check(must(admin.UpdatePartitions(ctx, int(c.Partitions), c.Topic)).Error())
	case "delete_topic":
		must(admin.DeleteTopic(ctx, c.Topic))
	case "set_config":
		changes := []kadm.AlterConfig{{Name: c.Name, Value: &c.Value}}
		check(must(admin.AlterTopicConfigs(ctx, changes, c.Topic))[0].Err)
	case "get_config":
		for _, config := range must(admin.DescribeTopicConfigs(ctx, c.Topic))[0].Configs {
			if config.Key == c.Name {
				return config.Value
			}
		}
	case "delete_records":
		var offsets kadm.Offsets
		offsets.AddOffset(c.Topic, 0, c.Before, -1)
		check(must(admin.DeleteRecords(ctx, offsets)).Error())
	case "group_members":
		clients := []string{}
		if c.Protocol == "kip848" {
			for _, member := range must(admin.DescribeConsumerGroups(ctx, c.Group))[c.Group].Members {
				clients = append(clients, member.ClientID)
			}
			return clients
		}
		for _, member := range must(admin.DescribeGroups(ctx, c.Group))[c.Group].Members {
			clients = append(clients, member.ClientID)
		}
		return clients
	case "group_offset":
		return must(admin.FetchOffsets(ctx, c.Group))[c.Topic][0].At
	default:
		panic("no op " + c.Op)
	}
	return nil
}
