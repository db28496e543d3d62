// Package mailer sends a mail for each sign-up, with segmentio/kafka-go. It knows nothing of
// mini-broker.
package mailer

import (
	"context"

	"github.com/segmentio/kafka-go"
)

// A Send sends one mail.
type Send func(signup kafka.Message)

func newReader(config kafka.ReaderConfig) *kafka.Reader {
	config.GroupID, config.Topic = "mailer", "signups"
	return kafka.NewReader(config)
}

// CommitFirst uses ReadMessage, which commits a record before it returns it.
func CommitFirst(ctx context.Context, config kafka.ReaderConfig, send Send) error {
	reader := newReader(config)
	defer reader.Close()
	for ctx.Err() == nil {
		if signup, err := reader.ReadMessage(ctx); err == nil {
			send(signup)
		}
	}
	return nil
}

// SendFirst commits a record once its mail is sent. If the commit is refused, it comes again.
func SendFirst(ctx context.Context, config kafka.ReaderConfig, send Send) error {
	reader := newReader(config)
	defer reader.Close()
	for ctx.Err() == nil {
		if signup, err := reader.FetchMessage(ctx); err == nil {
			send(signup)
			reader.CommitMessages(ctx, signup)
		}
	}
	return nil
}
