package browser

import (
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/chromedp/cdproto/network"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/wire"
)

// bodyPatience bounds the wait for a body, which a stuck page never gives.
const bodyPatience = 2 * time.Second

type (
	sentHeaders     = network.EventRequestWillBeSentExtraInfo
	receivedHeaders = network.EventResponseReceivedExtraInfo
)

// A tracedRequest is a request and its redirects, each of which is a hop.
type tracedRequest struct {
	hops []wire.TraceEntry
	// Cookies come in events of their own, one to a hop, that may run ahead of it.
	sent, received []network.Headers
}

func (r *tracedRequest) last() *wire.TraceExchange { return r.hops[len(r.hops)-1].Exchange }

// networkBuffers says how much of each body Chromium keeps: none unless a trace
// wants them, as an upload may be huge.
func networkBuffers(traced bool) network.EnableParams {
	size := int64(1)
	if traced {
		size = wire.MaxTraceBodyBytes
	}
	return network.EnableParams{MaxTotalBufferSize: new(8 * size), MaxResourceBufferSize: &size, MaxPostDataSize: &size}
}

// handlers lists the events that only a trace follows, so that they cost nothing without one.
func (t *tracer) handlers() cdp.Handlers {
	handlers := cdp.Handlers{}
	cdp.On(handlers, network.RequestWillBeSent, func(_ cdp.Session, e *network.EventRequestWillBeSent) {
		if isWebAddress(e.Request.URL) {
			t.requestLocked(e.RequestID).begin(e)
		}
	})
	cdp.On(handlers, network.RequestWillBeSentExtraInfo, func(_ cdp.Session, e *sentHeaders) {
		r := t.requestLocked(e.RequestID)
		r.sent = append(r.sent, e.Headers)
	})
	cdp.On(handlers, network.ResponseReceivedExtraInfo, func(_ cdp.Session, e *receivedHeaders) {
		r := t.requestLocked(e.RequestID)
		r.received = append(r.received, e.Headers)
	})
	cdp.On(handlers, network.ResponseReceived, func(_ cdp.Session, e *network.EventResponseReceived) {
		if r := t.exchanges[e.RequestID]; r != nil {
			r.answer(e.Response)
		}
	})
	cdp.On(handlers, network.LoadingFinished, func(session cdp.Session, e *network.EventLoadingFinished) {
		t.finishLocked(session, e.RequestID, "")
	})
	cdp.On(handlers, network.LoadingFailed, func(session cdp.Session, e *network.EventLoadingFailed) {
		t.finishLocked(session, e.RequestID, e.ErrorText)
	})
	return handlers
}

// handle runs one of the tracer's handlers, which may be nil, under its lock.
func (t *tracer) handle(handler func(cdp.Event), event cdp.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.running && handler != nil {
		handler(event)
	}
}

// requestLocked returns a request that is not kept when too many are open.
func (t *tracer) requestLocked(id network.RequestID) *tracedRequest {
	r := t.exchanges[id]
	if r == nil {
		r = &tracedRequest{}
		if !t.full && len(t.exchanges) < maxRequestsFollowed {
			t.exchanges[id] = r
		}
	}
	return r
}

func (r *tracedRequest) begin(e *network.EventRequestWillBeSent) {
	if e.RedirectResponse != nil {
		r.answer(e.RedirectResponse)
	}
	exchange := &wire.TraceExchange{Method: e.Request.Method, URL: e.Request.URL, Type: string(e.Type)}
	exchange.Request.Headers = headerTexts(e.Request.Headers)
	for _, part := range e.Request.PostDataEntries {
		exchange.Request.Body = append(exchange.Request.Body, part.Bytes...)
	}
	if len(exchange.Request.Body) > wire.MaxTraceBodyBytes {
		exchange.Request.Body = nil
	}
	r.hops = append(r.hops, wire.TraceEntry{At: time.Now(), Exchange: exchange})
}

func (r *tracedRequest) answer(response *network.Response) {
	if len(r.hops) > 0 {
		hop := r.last()
		hop.Status, hop.Response.Headers = int(response.Status), headerTexts(response.Headers)
		hop.Duration = time.Since(r.hops[len(r.hops)-1].At)
	}
}

// finishLocked reads the bodies of pages and data. Scripts, styles and pictures would soon fill the trace.
func (t *tracer) finishLocked(session cdp.Session, id network.RequestID, failure string) {
	r := t.exchanges[id]
	delete(t.exchanges, id)
	if r == nil || len(r.hops) == 0 {
		return
	}
	hop := r.last()
	hop.Failure, hop.Duration = failure, time.Since(r.hops[len(r.hops)-1].At)
	kind := network.ResourceType(hop.Type)
	isData := kind == network.ResourceTypeXHR || kind == network.ResourceTypeFetch
	if failure != "" || !isData && kind != network.ResourceTypeDocument {
		t.addRequestLocked(r)
		return
	}
	t.fetching.Add(1)
	reply := cdp.Send(session, network.GetResponseBody, network.GetResponseBodyParams{RequestID: id})
	go func() {
		ctx, cancel := context.WithTimeout(context.Background(), bodyPatience)
		defer cancel()
		if content, err := reply.Wait(ctx); err == nil && len(content.Body) <= wire.MaxTraceBodyBytes {
			hop.Response.Body = content.Body
		}
		t.mu.Lock()
		t.addRequestLocked(r)
		t.mu.Unlock()
		t.fetching.Add(-1)
		t.waits.wake()
	}()
}

func (t *tracer) addRequestLocked(r *tracedRequest) {
	for i, hop := range r.hops {
		if len(r.sent) == len(r.hops) { // a hop served from the cache has no such event
			hop.Exchange.Request.Headers = headerTexts(r.sent[i])
		}
		if len(r.received) == len(r.hops) && hop.Exchange.Response.Headers != nil {
			maps.Copy(hop.Exchange.Response.Headers, headerTexts(r.received[i]))
		}
		t.addLocked(hop)
	}
}

func headerTexts(headers network.Headers) map[string]string {
	texts := make(map[string]string, len(headers))
	for name, value := range headers {
		texts[name] = fmt.Sprint(value)
	}
	return texts
}
