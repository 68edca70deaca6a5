package web

import (
	"net/http"

	"github.com/headroom/headroom/internal/report/web/builder"
	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/internal/text/message"
)

const maxFormBytes = 64 << 10

type previewView struct {
	*builder.Preview
	Decision *subject
}

func (p *Page) builder(w http.ResponseWriter, r *http.Request) {
	p.render(w, r, http.StatusOK, "builder", builder.NewForm(&p.scaler.Config().Platform))
}

func (p *Page) preview(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
	if err := r.ParseForm(); err != nil {
		text := message.Accepted(r.Header.Get("Accept-Language")).Words("page.badForm", maxFormBytes>>10)
		http.Error(w, text+" ("+format.Clip(err.Error(), 100)+")", http.StatusBadRequest)
		return
	}
	v := previewView{Preview: builder.Try(r.Context(), r.PostForm, p.scaler, p.now())}
	if r.Context().Err() != nil {
		http.Error(w, http.StatusText(http.StatusServiceUnavailable), http.StatusServiceUnavailable)
		return
	}
	if v.Status != nil {
		v.Decision = new(describe(v.Status))
	}
	p.render(w, r, http.StatusOK, "preview", v)
}
