// Package e2e tests the whole product: the real binary, container and browser,
// against sites that each test starts on loopback.
package e2e

import (
	"testing"

	"github.com/theseus/theseus/e2e/internal/harness"
)

func TestMain(m *testing.M) {
	harness.Main(m)
}
