// The driver for the Go clients. Its argument names one; ../driver.py gives the protocol.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"runtime/debug"
	"sync"
	"time"
)

type object = map[string]any

type message struct{ Key, Value, Header string }

type batch struct {
	Records []message
	Abort   bool
}

type command struct {
	ID               int
	Op               string
	Settings         map[string]string
	ProducerSettings map[string]string `json:"producer_settings"`
	Topic            string
	Codec            string
	Batches          []batch
	TransactionalID  string `json:"transactional_id"`
	Group            string
	Protocol         string
	ForwardTo        string `json:"forward_to"`
	Partitions       int32
	Name, Value      string
	Before           int64
}

var output sync.Mutex

func writeLine(line object) {
	output.Lock()
	defer output.Unlock()
	check(json.NewEncoder(os.Stdout).Encode(line))
}

func (c command) emit(event string, value any) { writeLine(object{"id": c.ID, event: value}) }

func (c command) emitRecord(partition int32, offset int64, key, value, header []byte) {
	c.emit("record", object{"partition": partition, "offset": offset,
		"key": string(key), "value": string(value), "header": string(header)})
}

// A panic ends the command with its error.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func duration(text string) time.Duration { return must(time.ParseDuration(text)) }

type client struct {
	module           string
	produce, consume func(context.Context, command)
	admin            func(context.Context, command) any
}

func (library client) run(ctx context.Context, c command) {
	defer func() {
		if failure := recover(); failure != nil {
			c.emit("error", fmt.Sprint(failure))
		}
	}()
	var result any
	switch c.Op {
	case "produce":
		library.produce(ctx, c)
	case "consume":
		library.consume(ctx, c)
	default:
		result = library.admin(ctx, c)
	}
	c.emit("done", result)
}

func main() {
	library := map[string]client{
		"franz-go": {"github.com/twmb/franz-go", franzProduce, franzConsume, franzAdmin},
		"kafka-go": {"github.com/segmentio/kafka-go", kafkaGoProduce, kafkaGoConsume, kafkaGoAdmin},
		"sarama":   {"github.com/IBM/sarama", saramaProduce, saramaConsume, saramaAdmin},
	}[os.Args[1]]
	build, _ := debug.ReadBuildInfo()
	for _, module := range build.Deps {
		if module.Path == library.module {
			writeLine(object{"version": module.Version[1:]})
		}
	}
	stops := map[int]context.CancelFunc{}
	for input := json.NewDecoder(os.Stdin); ; {
		var c command
		if err := input.Decode(&c); err == io.EOF {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		if c.Op == "stop" {
			stops[c.ID]()
			continue
		}
		ctx, stop := context.WithCancel(context.Background())
		stops[c.ID] = stop
		go library.run(ctx, c)
	}
}
