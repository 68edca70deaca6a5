package message

import (
	"embed"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/feature/plural"
	"golang.org/x/text/language"
	xmessage "golang.org/x/text/message"
	"golang.org/x/text/message/catalog"

	"github.com/headroom/headroom/internal/text/format"
)

//go:embed locales
var locales embed.FS

// Language puts messages into words.
type Language struct {
	Tag     string // as its file is named: en, zh
	formats func() map[string]string
	printer func() *xmessage.Printer
	public  bool
}

var (
	// English is the language of the command line, the logs, the API and Events.
	English = load("en")
	// Languages has one for each file in locales/, with English first.
	Languages = loadAll()
)

func loadAll() []*Language {
	all := []*Language{English}
	files, _ := locales.ReadDir("locales") // it is embedded
	for _, f := range files {
		if tag := strings.TrimSuffix(f.Name(), path.Ext(f.Name())); tag != English.Tag {
			all = append(all, load(tag))
		}
	}
	return all
}

// load puts off reading the file until it is needed. It cannot fail then, since a test reads every one.
func load(name string) *Language {
	l := &Language{Tag: name}
	l.formats = sync.OnceValue(func() (formats map[string]string) {
		text, _ := locales.ReadFile("locales/" + name + ".yaml")
		_ = yaml.Unmarshal(text, &formats)
		return formats
	})
	l.printer = sync.OnceValue(func() *xmessage.Printer {
		tag, builder := language.Make(name), catalog.NewBuilder()
		for code, words := range l.formats() {
			if one, counted := l.formats()[code+".one"]; counted {
				_ = builder.Set(tag, code, plural.Selectf(1, "", "=1", one, plural.Other, words))
			} else {
				_ = builder.SetString(tag, code, words)
			}
		}
		return xmessage.NewPrinter(tag, xmessage.Catalog(builder))
	})
	return l
}

// Find returns the language with a tag, or nil.
func Find(tag string) *Language {
	if i := slices.IndexFunc(Languages, func(l *Language) bool { return l.Tag == tag }); i >= 0 {
		return Languages[i]
	}
	return nil
}

// Accepted returns the first language that an Accept-Language header asks for, or else English.
func Accepted(header string) *Language {
	tags, _, _ := language.ParseAcceptLanguage(format.Clip(header, 500)) // a header that makes no sense asks for nothing
	for _, tag := range tags {
		if base, _ := tag.Base(); Find(base.String()) != nil {
			return Find(base.String())
		}
	}
	return English
}

// Public returns the language for readers who must not learn the sources' addresses. It leaves out every URL, and what is [Private].
func (l *Language) Public() *Language {
	public := *l
	public.public = true
	return &public
}

// Format returns the words of a code, with %v for each argument.
func (l *Language) Format(code string) string { return l.formats()[code] }

// Say puts a message into words.
func (l *Language) Say(m Coded) string {
	if m.Code() == "" {
		return ""
	}
	return l.Words(m.Code(), m.Args()...)
}

// Words is Say for a code and its arguments.
func (l *Language) Words(code string, args ...any) string {
	words := make([]any, len(args))
	for i, arg := range args {
		words[i] = l.argument(arg)
	}
	return strings.TrimLeft(l.printer().Sprintf(code, words...), " ") // where a Subject was
}

var anyURL = regexp.MustCompile(`(?i)\bhttps?://[^\s"']+`)

func (l *Language) argument(arg any) string {
	switch arg := arg.(type) {
	case Coded:
		return l.Say(arg)
	case error:
		return l.Say(Of(arg))
	case format.Replicas:
		return l.printer().Sprintf("replicas", int(arg))
	case Private:
		if l.public {
			return l.Words("hidden")
		}
	case string:
		if l.public {
			return anyURL.ReplaceAllString(arg, "[URL]")
		}
	}
	return format.Sprintf("%v", arg)
}
