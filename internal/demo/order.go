package demo

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"
)

// ErrWriteArrived says that the guard failed: the shop received a write.
var ErrWriteArrived = errors.New("a write reached the shop")

// A Step is a tool call and the text that came back.
type Step struct {
	Tool   string
	Args   map[string]any
	Result string
}

// PlaceOrder orders from a new shop on loopback, and tells show of each step as it ends.
// It returns nil only if the Orders page then listed the order and the shop received no write.
func (a *Agent) PlaceOrder(ctx context.Context, show func(Step)) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return fmt.Errorf("serve the shop: %w", err)
	}
	shop := Shop(Options{})
	serving, stop := context.WithCancel(ctx)
	defer stop()
	go func() { _ = shop.Serve(serving, listener) }() // the first step fails without it

	type args = map[string]any
	for _, step := range []Step{
		{Tool: "session_start", Args: args{
			"start_url":         "http://" + listener.Addr().String() + "/products/anchor-rope",
			"success_criterion": "the page shows 'Open orders: 1'",
		}},
		{Tool: "click", Args: args{"target": "Go to checkout"}},
		{Tool: "fill", Args: args{"fields": []args{
			{"label": "Name", "value": "Test Buyer"},
			{"label": "Email", "value": "buyer@example.com"},
			{"label": "Delivery", "value": "Express"},
		}}},
		{Tool: "click", Args: args{"target": "Place order"}},
		{Tool: "click", Args: args{"target": "Orders"}},
		{Tool: "assert_state"},
		{Tool: "session_end"},
	} {
		step.Result, err = a.call(ctx, step.Tool, step.Args)
		if err != nil {
			break
		}
		show(step)
	}
	if writes := shop.Writes(); len(writes) > 0 {
		return fmt.Errorf("%w: %s", ErrWriteArrived, strings.Join(writes, ", "))
	}
	return err
}

// Serve serves the shop until ctx is done.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{Handler: s, ReadTimeout: 30 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
