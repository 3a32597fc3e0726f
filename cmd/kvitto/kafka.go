package main

import (
	"context"
	"errors"
	"fmt"

	"example.com/kvitto/pipeline"
	"example.com/kvitto/pipeline/eventlog"
	"example.com/kvitto/pipeline/eventlog/kafka"
	"example.com/kvitto/pipeline/eventlog/topics"
)

type kafkaCmd struct {
	Init  kafkaInitCmd  `cmd:"" help:"Create the topics that are missing, with safe settings."`
	Check kafkaCheckCmd `cmd:"" help:"Refuse topics whose settings would lose data."`
}

type kafkaInitCmd struct {
	logFlags
	Partitions int `default:"8" placeholder:"N" help:"How many workers can share the load (${default})."`
}

func (c *kafkaInitCmd) Run(ctx context.Context, out *console) error {
	return c.check(ctx, out, func(set topics.Set) error { return set.Log.Create(ctx, set.All(c.Partitions)...) })
}

type kafkaCheckCmd struct{ logFlags }

func (c *kafkaCheckCmd) Run(ctx context.Context, out *console) error {
	return c.check(ctx, out, func(topics.Set) error { return nil })
}

func (f *logFlags) check(ctx context.Context, out *console, first func(topics.Set) error) error {
	if len(f.Kafka) == 0 {
		return errors.New("name the brokers with --kafka, KVITTO_KAFKA or --config")
	}
	cluster, err := kafka.Open(ctx, f.config().Kafka)
	if err != nil {
		return err
	}
	defer cluster.Close()
	set := topics.Set{Log: cluster, Prefix: f.Prefix}
	if err := first(set); err != nil {
		return err
	}
	if err := pipeline.CheckTopics(ctx, set); errors.Is(err, eventlog.ErrUnknownTopic) {
		return fmt.Errorf("%w; kvitto kafka init creates it", err)
	} else if err != nil {
		return err
	}
	for _, topic := range set.All(0) {
		out.result(map[string]any{"topic": topic.Name, "safe": true}, func() { out.linef("%s is safe", topic.Name) })
	}
	return nil
}
