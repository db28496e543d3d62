package main

import (
	"context"
	"log"
	"net"
	"os"
	"strings"
	"time"

	"github.com/IBM/sarama"
)

// runCollector looks each order up and exports it to the topic `exported`, at least once and in
// the order of its partition. It has sarama's stock waits.
func runCollector(stop context.Context) {
	brokers := strings.Split(os.Getenv("KAFKA_BOOTSTRAP_SERVERS"), ",")
	if bug == "first_broker_only" {
		probe, err := net.Dial("tcp", brokers[0])
		check(err)
		check(probe.Close())
	}
	handler := &collector{ready: make(chan struct{})}
	go func() {
		<-handler.ready
		log.Print("ready")
	}()
	for stop.Err() == nil {
		if err := handler.run(stop, brokers); err != nil {
			log.Print(err)
			pause(stop, 250*time.Millisecond)
		}
	}
}

type collector struct {
	producer sarama.SyncProducer
	ready    chan struct{}
	isReady  bool
}

func (c *collector) run(stop context.Context, brokers []string) (err error) {
	config := sarama.NewConfig()
	config.Consumer.Offsets.Initial = sarama.OffsetOldest
	config.Producer.RequiredAcks = sarama.WaitForAll
	config.Producer.Return.Successes = true
	if c.producer, err = sarama.NewSyncProducer(brokers, config); err != nil {
		return err
	}
	defer c.producer.Close()
	group, err := sarama.NewConsumerGroup(brokers, "collector", config)
	if err != nil {
		return err
	}
	defer group.Close()
	for stop.Err() == nil && err == nil {
		err = group.Consume(stop, []string{"orders"}, c)
	}
	return err
}

func (c *collector) Setup(sarama.ConsumerGroupSession) error {
	if !c.isReady || bug == "ready_closed_twice" {
		close(c.ready)
	}
	c.isReady = true
	return nil
}

func (c *collector) Cleanup(sarama.ConsumerGroupSession) error { return nil }

func (c *collector) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	for first := range claim.Messages() {
		batch := []*sarama.ConsumerMessage{first}
		pause(session.Context(), 20*time.Millisecond)
		for len(claim.Messages()) > 0 {
			batch = append(batch, <-claim.Messages())
		}
		last := batch[len(batch)-1]
		if !c.exportAll(session.Context(), batch) && bug != "cancelled_work_marked" {
			return nil
		}
		session.MarkMessage(last, "")
	}
	return nil
}

// exportAll gives up only when the session ends.
func (c *collector) exportAll(session context.Context, queue []*sarama.ConsumerMessage) bool {
	for len(queue) > 0 {
		if !pause(session, 50*time.Millisecond) { // The look-up.
			return false
		}
		order := queue[0]
		export := &sarama.ProducerMessage{Topic: "exported", Value: sarama.ByteEncoder(order.Value)}
		_, _, err := c.producer.SendMessage(export)
		if err == nil {
			queue = queue[1:]
			continue
		}
		log.Print(err)
		if bug == "retry_overtaken" {
			queue = append(queue[1:], order)
		}
		pause(session, 250*time.Millisecond)
	}
	return true
}

// pause says whether the whole time passed.
func pause(until context.Context, span time.Duration) bool {
	select {
	case <-until.Done():
		return false
	case <-time.After(span):
		return true
	}
}
