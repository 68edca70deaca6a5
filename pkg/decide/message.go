package decide

import (
	"slices"

	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/internal/text/message"
)

// Message is a sentence that is put into words only when someone reads it. Most never are.
type Message message.Message

func say(code string, args ...any) Message { return Message(message.New(code, args...)) }

// String returns the sentence in English.
func (m Message) String() string { return message.Message(m).String() }

// Code identifies the sentence, such as total.size. One that joins two clauses has the code "and".
func (m Message) Code() string { return message.Message(m).Code() }

// Args returns the sentence's names and figures. An argument may be a Message.
func (m Message) Args() []any { return slices.Clone(message.Message(m).Args()) }

// and adds a clause.
func (m Message) and(code string, args ...any) Message { return m.then(say(code, args...)) }

func (m Message) then(next Message) Message {
	if next.Code() == "" {
		return m
	}
	return say("and", m, next)
}

type (
	percent  = format.Percent
	replicas = format.Replicas
)
