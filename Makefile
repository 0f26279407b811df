GO ?= go

.PHONY: build demo test lint setup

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

lint:
	@scripts/lint
