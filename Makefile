GO ?= go

.PHONY: build demo test race bench soak lint setup

# The binary is static. Tests are compiled the same way, so that they share its build cache.
STATIC = CGO_ENABLED=0 GOFLAGS="-trimpath $(GOFLAGS)"

build:
	$(STATIC) $(GO) build -o bin/theseus ./cmd/theseus

setup:
	@scripts/setup

demo: setup build
	bin/theseus demo

test: setup
	$(STATIC) $(GO) test -timeout 20m ./...

# The unit tests under the race detector, which needs a C compiler. `make soak` has the whole product under it.
# The seeds of the fuzz tests are left out: they have one goroutine, and take a minute under it.
race: setup
	CGO_ENABLED=1 $(GO) test -race -trimpath -timeout 10m -run '^Test' $$($(GO) list ./... | grep -v /e2e)

# Run it on a machine that is otherwise idle.
bench: setup
	$(STATIC) $(GO) test ./e2e -run "^$$" -bench . -benchtime 7x -timeout 20m $(BENCHFLAGS)

# The endurance and fault runs at full size, with host and engine under the race detector, which needs a C compiler.
# The detector's own memory hides the server's, so the sessions in a row are run without it too.
soak: setup
	$(GO) build -race -trimpath -o bin/theseus-race ./cmd/theseus
	E2E_BINARY=$(CURDIR)/bin/theseus-race $(GO) test ./e2e -v -count 1 -parallel 1 -timeout 3h -run '^TestSoak' -soak
	$(STATIC) $(GO) test ./e2e -v -count 1 -timeout 1h -run '^TestSoakSessionsInARow' -soak

lint:
	@scripts/lint
