GO ?= go

.PHONY: build demo test lint setup

build:
	CGO_ENABLED=0 $(GO) build -trimpath -o bin/theseus ./cmd/theseus

setup:
	@scripts/setup

demo: setup build
	bin/theseus demo

test: setup
	$(GO) test -timeout 20m ./...

lint:
	@scripts/lint
