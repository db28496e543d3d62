// Package invoicer writes an invoice for each order, with franz-go. It knows nothing of mini-broker.
package invoicer

import (
	"context"

	"github.com/twmb/franz-go/pkg/kgo"
)

func ownOptions(options []kgo.Opt) []kgo.Opt {
	return append(options, kgo.ConsumerGroup("invoicer"), kgo.ConsumeTopics("orders"),
		kgo.DefaultProduceTopic("invoices"), kgo.DisableAutoCommit())
}

func invoiceFor(order *kgo.Record) *kgo.Record {
	return kgo.StringRecord("invoice for " + string(order.Value))
}

// AtLeastOnce writes the invoice and then commits. If the commit is refused, the order comes again.
func AtLeastOnce(ctx context.Context, options ...kgo.Opt) error {
	client, err := kgo.NewClient(ownOptions(options)...)
	if err != nil {
		return err
	}
	defer client.Close()
	for ctx.Err() == nil {
		for _, order := range client.PollRecords(ctx, 1).Records() {
			if err := client.ProduceSync(ctx, invoiceFor(order)).FirstErr(); err != nil {
				return err
			}
			client.CommitRecords(ctx, order)
		}
	}
	return nil
}

// ExactlyOnce does both in one transaction.
func ExactlyOnce(ctx context.Context, options ...kgo.Opt) error {
	session, err := kgo.NewGroupTransactSession(append(ownOptions(options), kgo.TransactionalID("invoicer"))...)
	if err != nil {
		return err
	}
	defer session.Close()
	for ctx.Err() == nil {
		for _, order := range session.PollRecords(ctx, 1).Records() {
			if err := session.Begin(); err != nil {
				return err
			}
			written := session.ProduceSync(ctx, invoiceFor(order)).FirstErr() == nil
			if _, err := session.End(context.WithoutCancel(ctx), kgo.TransactionEndTry(written)); err != nil {
				return err
			}
		}
	}
	return nil
}
