package web

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/internal/engine/status"
	"github.com/headroom/headroom/internal/text/format"
)

// search is what was typed in a view's search box.
type search struct {
	Text  string
	words []string
}

func searchOf(r *http.Request) search {
	text := format.Clip(r.URL.Query().Get("q"), 400)
	return search{text, strings.Fields(strings.ToLower(text))}
}

// finds reports whether every word is in one of the texts.
func (q search) finds(texts ...string) bool {
	return !slices.ContainsFunc(q.words, func(word string) bool {
		return !slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(strings.ToLower(text), word) })
	})
}

// findsObject looks in the names of an object, its target, its windows and its budgets, and in what binds it.
func (q search) findsObject(s *status.Status) bool {
	if len(q.words) == 0 {
		return true
	}
	texts := []string{s.Object.Key(), s.Object.Spec.ScaleTargetRef.Name, s.Decision.BoundBy}
	for _, w := range s.Decision.Windows {
		texts = append(texts, "window/"+w.Name)
	}
	for _, b := range s.Decision.Budgets {
		texts = append(texts, "budget/"+b.Name)
	}
	return q.finds(texts...)
}

// pager is the place of one page in a long list.
type pager struct {
	First, Last, Total int
	Previous, Next     string // links; empty at the ends
}

// paged returns the page of items that the request asks for, or the nearest that there is.
func paged[T any](r *http.Request, items []T, size int) ([]T, pager) {
	number, _ := strconv.Atoi(r.URL.Query().Get("page"))
	pages := max(1, (len(items)+size-1)/size)
	number = min(max(number, 1), pages)
	link := func(number int) string {
		if number < 1 || number > pages {
			return ""
		}
		return "?" + url.Values{"q": {searchOf(r).Text}, "page": {strconv.Itoa(number)}}.Encode()
	}
	first, last := (number-1)*size, min(number*size, len(items))
	return items[first:last], pager{First: first + 1, Last: last, Total: len(items), Previous: link(number - 1), Next: link(number + 1)}
}
