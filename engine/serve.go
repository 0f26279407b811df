package engine

import "github.com/theseus/theseus/internal/wire"

// serve answers the host until the link closes.
func serve(link *wire.Link, _ options) error {
	link.Serve()
	return nil
}
