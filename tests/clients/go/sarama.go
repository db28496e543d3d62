package main

import (
	"context"
	"reflect"
	"strings"

	"github.com/IBM/sarama"
)

// Each setting but the addresses and the id is the path of a duration in sarama.Config.
func saramaConfig(settings map[string]string) ([]string, *sarama.Config) {
	config := sarama.NewConfig()
	config.ClientID = settings["ClientID"]
	for path, value := range settings {
		if path == "addrs" || path == "ClientID" {
			continue
		}
		field := reflect.ValueOf(config).Elem()
		for _, name := range strings.Split(path, ".") {
			field = field.FieldByName(name)
		}
		field.Set(reflect.ValueOf(duration(value)))
	}
	return strings.Split(settings["addrs"], ","), config
}

func saramaProducer(settings map[string]string, codec, transactionalID string) sarama.SyncProducer {
	addresses, config := saramaConfig(settings)
	check(config.Producer.Compression.UnmarshalText([]byte(codec)))
	config.Producer.Partitioner = sarama.NewManualPartitioner
	config.Producer.RequiredAcks = sarama.WaitForAll
	config.Producer.Return.Successes = true
	config.Producer.Transaction.ID = transactionalID
	config.Producer.Idempotent = transactionalID != ""
	config.Net.MaxOpenRequests = 1
	return must(sarama.NewSyncProducer(addresses, config))
}

func saramaProduce(_ context.Context, c command) {
	producer := saramaProducer(c.Settings, c.Codec, c.TransactionalID)
	defer producer.Close()
	for _, batch := range c.Batches {
		if producer.IsTransactional() {
			check(producer.BeginTxn())
		}
		var records []*sarama.ProducerMessage
		for _, m := range batch.Records {
			records = append(records, &sarama.ProducerMessage{Topic: c.Topic,
				Key: sarama.StringEncoder(m.Key), Value: sarama.StringEncoder(m.Value),
				Headers: []sarama.RecordHeader{{Key: []byte("h"), Value: []byte(m.Header)}}})
		}
		check(producer.SendMessages(records))
		if batch.Abort {
			check(producer.AbortTxn())
		} else if producer.IsTransactional() {
			check(producer.CommitTxn())
		}
	}
}

type saramaHandler struct {
	command
	forwarder sarama.SyncProducer
}

func (saramaHandler) Setup(sarama.ConsumerGroupSession) error   { return nil }
func (saramaHandler) Cleanup(sarama.ConsumerGroupSession) error { return nil }

func (h saramaHandler) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	h.emit("assigned", []int32{claim.Partition()})
	defer h.emit("revoked", []int32{claim.Partition()})
	for record := range claim.Messages() {
		h.emitRecord(record.Partition, record.Offset, record.Key, record.Value, record.Headers[0].Value)
		if h.forwarder == nil {
			session.MarkMessage(record, "")
			session.Commit()
		} else if err := h.forward(record); err != nil {
			return err
		}
	}
	return nil
}

func (h saramaHandler) forward(record *sarama.ConsumerMessage) error {
	if err := h.forwarder.BeginTxn(); err != nil {
		return err
	}
	copied := &sarama.ProducerMessage{Topic: h.ForwardTo, Value: sarama.ByteEncoder(record.Value)}
	if _, _, err := h.forwarder.SendMessage(copied); err != nil {
		return err
	}
	if err := h.forwarder.AddMessageToTxn(record, h.Group, nil); err != nil {
		return err
	}
	return h.forwarder.CommitTxn()
}

func saramaConsume(ctx context.Context, c command) {
	addresses, config := saramaConfig(c.Settings)
	config.Consumer.Offsets.Initial = sarama.OffsetOldest
	config.Consumer.Offsets.AutoCommit.Enable = false
	config.Consumer.IsolationLevel = sarama.ReadCommitted
	config.Consumer.Return.Errors = true
	if c.Protocol == "cooperative" {
		config.Consumer.Group.Rebalance.GroupStrategies = []sarama.BalanceStrategy{sarama.NewBalanceStrategyCooperativeSticky()}
	}
	handler := saramaHandler{command: c}
	if c.ForwardTo != "" {
		handler.forwarder = saramaProducer(c.ProducerSettings, "none", c.TransactionalID)
		defer handler.forwarder.Close()
	}
	group := must(sarama.NewConsumerGroup(addresses, c.Group, config))
	defer group.Close()
	go func() {
		for err := range group.Errors() {
			c.emit("note", err.Error())
		}
	}()
	for ctx.Err() == nil {
		if err := group.Consume(ctx, []string{c.Topic}, handler); err != nil {
			c.emit("note", err.Error())
		}
	}
}

func saramaAdmin(_ context.Context, c command) any {
	admin := must(sarama.NewClusterAdmin(saramaConfig(c.Settings)))
	defer admin.Close()
	switch c.Op {
	case "create_topic":
		check(admin.CreateTopic(c.Topic, &sarama.TopicDetail{NumPartitions: c.Partitions, ReplicationFactor: 3}, false))
	case "grow_topic":
		check(admin.CreatePartitions(c.Topic, c.Partitions, nil, false))
	case "delete_topic":
		check(admin.DeleteTopic(c.Topic))
	case "set_config":
		changes := map[string]sarama.IncrementalAlterConfigsEntry{c.Name: {Value: &c.Value}}
		check(admin.IncrementalAlterConfig(sarama.TopicResource, c.Topic, changes, false))
	case "get_config":
		resource := sarama.ConfigResource{Type: sarama.TopicResource, Name: c.Topic, ConfigNames: []string{c.Name}}
		return must(admin.DescribeConfig(resource))[0].Value
	case "delete_records":
		check(admin.DeleteRecords(c.Topic, map[int32]int64{0: c.Before}))
	case "group_members":
		clients := []string{}
		for _, member := range must(admin.DescribeConsumerGroups([]string{c.Group}))[0].Members {
			clients = append(clients, member.ClientId)
		}
		return clients
	case "group_offset":
		return must(admin.ListConsumerGroupOffsets(c.Group, nil)).GetBlock(c.Topic, 0).Offset
	default:
		panic("no op " + c.Op)
	}
	return nil
}
