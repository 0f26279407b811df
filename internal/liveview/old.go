package liveview

import "github.com/theseus/theseus/internal/session/watch"

// Limit is now [watch.Limit].
type Limit = watch.Limit
