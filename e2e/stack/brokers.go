package stack

import (
	"net"
	"path/filepath"
	"slices"

	amqp "github.com/rabbitmq/amqp091-go"
)

// Broker is a running message broker with one queue, which it keeps through a restart.
type Broker struct {
	*Process
	// Trigger is KEDA's own for the queue. It has the name queue, and a target of 20 messages.
	Trigger Trigger
	// Fill replaces the queue's messages with so many.
	Fill func(messages int)
}

// Redis starts a Redis for the length of a test.
func (n *Namespace) Redis() *Broker {
	n.t.Helper()
	address := FreeAddress()
	cli := func(args ...string) error {
		_, err := Run("", "redis-cli", append([]string{"-e", "-p", portOf(address)}, args...)...)
		return err
	}
	b := &Broker{
		Process: &Process{
			program: Program("redis-server"), log: filepath.Join(n.Dir, "redis.log"), ready: func() error { return cli("llen", "mail") },
			args: []string{"--bind", "127.0.0.1", "--port", portOf(address), "--dir", n.Dir, "--appendonly", "yes"},
		},
		Trigger: Trigger{Type: "redis", Name: "queue", Metadata: map[string]string{"address": address, "listName": "mail", "listLength": "20"}},
		Fill: func(messages int) {
			if messages == 0 {
				n.Must(cli("del", "mail"))
				return
			}
			n.Must(cli(append([]string{"rpush", "next"}, slices.Repeat([]string{"m"}, messages)...)...))
			n.Must(cli("rename", "next", "mail"))
		},
	}
	n.t.Cleanup(b.Kill)
	n.Must(b.Start())
	return b
}

// RabbitMQ starts a RabbitMQ for the length of a test.
func (n *Namespace) RabbitMQ() *Broker {
	n.t.Helper()
	// Erlang would otherwise start a port mapper that outlives the test.
	mapperAddress, address := FreeAddress(), FreeAddress()
	mapper := &Process{
		program: Program("epmd"), args: []string{"-address", "127.0.0.1", "-port", portOf(mapperAddress)},
		log: filepath.Join(n.Dir, "epmd.log"), ready: listens(mapperAddress),
	}
	n.t.Cleanup(mapper.Kill)
	n.Must(mapper.Start())

	url := "amqp://guest:guest@" + address + "/"
	withQueue := func(use func(*amqp.Channel, amqp.Queue) error) error {
		connection, err := amqp.Dial(url)
		if err != nil {
			return err
		}
		defer connection.Close()
		channel, err := connection.Channel()
		if err != nil {
			return err
		}
		queue, err := channel.QueueDeclare("mail", true, false, false, false, nil)
		if err != nil {
			return err
		}
		return use(channel, queue)
	}
	host, port, _ := net.SplitHostPort(address)
	b := &Broker{
		Process: &Process{
			program: "/usr/lib/rabbitmq/bin/rabbitmq-server", // the one on PATH changes to the system's user and folders
			log:     filepath.Join(n.Dir, "rabbitmq.log"),
			env: []string{
				"HOME=" + n.Dir, "LANG=C.UTF-8", "ERL_EPMD_PORT=" + portOf(mapperAddress), "RABBITMQ_NODENAME=rabbit@localhost",
				"RABBITMQ_NODE_IP_ADDRESS=" + host, "RABBITMQ_NODE_PORT=" + port, "RABBITMQ_DIST_PORT=" + portOf(FreeAddress()),
				"RABBITMQ_MNESIA_BASE=" + n.Dir, "RABBITMQ_LOG_BASE=" + n.Dir, "RABBITMQ_ENABLED_PLUGINS_FILE=" + n.WriteFile("plugins", "[]."),
				"RABBITMQ_ALLOW_INPUT=true", // with which the script becomes the server, and does not fork it
				"RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS=-noinput -start_epmd false +S 1:1 -kernel inet_dist_use_interface {127,0,0,1}",
			},
			ready: func() error { return withQueue(func(*amqp.Channel, amqp.Queue) error { return nil }) },
		},
		Trigger: Trigger{Type: "rabbitmq", Name: "queue", Metadata: map[string]string{"host": url, "queueName": "mail", "mode": "QueueLength", "value": "20"}},
		Fill: func(messages int) {
			n.Must(withQueue(func(channel *amqp.Channel, queue amqp.Queue) (err error) {
				if messages == 0 {
					_, err = channel.QueuePurge(queue.Name, false)
					return err
				}
				for i := queue.Messages; i < messages && err == nil; i++ {
					err = channel.PublishWithContext(n.t.Context(), "", queue.Name, false, false, amqp.Publishing{DeliveryMode: amqp.Persistent})
				}
				for i := queue.Messages; i > messages && err == nil; i-- {
					_, _, err = channel.Get(queue.Name, true)
				}
				return err
			}))
		},
	}
	n.t.Cleanup(b.Kill)
	n.Must(b.Start())
	return b
}
