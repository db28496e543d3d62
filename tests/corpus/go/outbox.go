package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// runOutbox saves each new order in its partition's outbox, and relays that to the topic `events`
// before it commits. Each is published at least once. If a write fails it exits, for a supervisor
// to start it again.
func runOutbox(stop context.Context) {
	client := newClient("outbox", kgo.RecordDeliveryTimeout(2*time.Second))
	consume(stop, client, func(batch kgo.Fetches) {
		for partition, orders := range byPartition(batch) {
			box := openOutbox(partition)
			var added []string
			for _, order := range orders {
				if box.add(string(order.Value)) {
					added = append(added, string(order.Value))
				}
			}
			if bug == "duplicate_skips_relay" {
				box.relay(client, added)
			} else {
				box.relay(client, box.unsent())
			}
		}
	})
}

// An outbox is two folders, with an empty file for each order.
type outbox struct{ saved, sent string }

func openOutbox(partition int32) outbox {
	root := filepath.Join(folder, fmt.Sprint("outbox-", partition))
	box := outbox{filepath.Join(root, "saved"), filepath.Join(root, "sent")}
	check(os.MkdirAll(box.saved, 0o755))
	check(os.MkdirAll(box.sent, 0o755))
	return box
}

// add says whether the order is new.
func (box outbox) add(order string) bool {
	file, err := os.OpenFile(filepath.Join(box.saved, order), os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return false
	}
	check(err)
	check(file.Close())
	return true
}

func (box outbox) unsent() (orders []string) {
	entries, err := os.ReadDir(box.saved)
	check(err)
	for _, entry := range entries {
		if _, err := os.Stat(filepath.Join(box.sent, entry.Name())); err != nil {
			orders = append(orders, entry.Name())
		}
	}
	return orders
}

func (box outbox) relay(client *kgo.Client, orders []string) {
	for _, order := range orders {
		mark := filepath.Join(box.sent, order)
		if bug == "marked_before_send" {
			check(os.WriteFile(mark, nil, 0o644))
		}
		event := &kgo.Record{Topic: "events", Value: []byte(order)}
		check(client.ProduceSync(context.Background(), event).FirstErr())
		check(os.WriteFile(mark, nil, 0o644))
	}
}
