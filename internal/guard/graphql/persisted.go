package graphql

import (
	"slices"
	"strings"
)

const notFound = `{"errors":[{"message":"PersistedQueryNotFound","extensions":{"code":"PERSISTED_QUERY_NOT_FOUND"}}]}`

// NotFound returns the answer of an Apollo server that does not know the operation's hash, or those of its batch.
func NotFound(operation Operation) string {
	if operation.Batch == 0 {
		return notFound
	}
	return "[" + strings.Join(slices.Repeat([]string{notFound}, operation.Batch), ",") + "]"
}
