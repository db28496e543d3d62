package mailer

import (
	"context"
	"testing"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"mini-broker.test/minibroker"
)

type service func(context.Context, kafkago.ReaderConfig, Send) error

// The service crashes as it begins the second mail, and another instance takes over.
func crashAtTheSecondMail(t *testing.T, run service) *minibroker.Cluster {
	kafka := minibroker.Start(t)
	kafka.CreateTopic("signups", 1).Append(minibroker.Values("first", "second", "third")...)
	crash := kafka.When(minibroker.Processing("mailer", "signups", 0).Record(1)).Then(minibroker.Crash().Client("old"))

	spawn := func(name string) {
		config := kafkago.ReaderConfig{Brokers: kafka.BrokersFor(name), Dialer: &kafkago.Dialer{ClientID: name},
			MaxWait: 250 * time.Millisecond, HeartbeatInterval: 10 * time.Millisecond, JoinGroupBackoff: 10 * time.Millisecond}
		kafka.Spawn(func(ctx context.Context) error {
			return run(ctx, config, func(signup kafkago.Message) {
				done := kafka.Processing(minibroker.Work{Group: "mailer", Client: name,
					Topic: signup.Topic, Partition: signup.Partition, Offset: signup.Offset})
				done(nil)
			})
		})
	}
	spawn("old")
	kafka.Eventually(minibroker.Fired(crash))
	kafka.Perform(minibroker.Advance(time.Minute)) // Its session ends.
	spawn("new")
	kafka.Eventually(minibroker.Processed("mailer", "signups", 0).Record(2).Client("new"))
	kafka.Eventually(minibroker.Drained("mailer"))
	return kafka
}

func TestCommittingFirstLosesAMail(t *testing.T) {
	t.Parallel()
	report := crashAtTheSecondMail(t, CommitFirst).Report("mailer")
	if report.Verdicts["lost_processing"] != "failed" {
		t.Errorf("no mail was lost: %+v", report)
	}
}

func TestSendingFirstLosesNone(t *testing.T) {
	t.Parallel()
	crashAtTheSecondMail(t, SendFirst).RequireProcessedExactlyOnce("mailer")
}
