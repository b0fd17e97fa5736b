LINT_VERSION := 2.12.2
LINT := $(or $(shell command -v golangci-lint),bin/lint-$(LINT_VERSION)/golangci-lint)

# Debian and Homebrew keep nginx and PostgreSQL's server programs off the path.
UNLISTED := /usr/sbin /usr/lib/postgresql/*/bin /opt/homebrew/opt/postgresql*/bin /usr/local/opt/postgresql*/bin
WITH_PROGRAMS := PATH="$$PATH$$(printf ':%s' $(UNLISTED))"

.PHONY: build test programs test-go lint check-compose test-pages bench lint-version

# Builds the server as ./rankcast.
build:
	go build -o rankcast ./cmd/server

# Runs every check, after installing the programs that they need.
test: programs test-go lint check-compose test-pages

programs:
	@$(WITH_PROGRAMS) bash .ci/install.sh

test-go: programs
	$(WITH_PROGRAMS) go test -race ./...

# A cache shared between clones would report another clone's paths, which no exclusion matches.
lint: $(LINT)
	GOLANGCI_LINT_CACHE="$(CURDIR)/bin/lint-cache" $(LINT) run

check-compose:
	@bash .ci/check-compose.sh

test-pages: programs build
	cd web/pages && npm ci --no-audit --no-fund && npm run lint && npm run types
	cd web/pages && RANKCAST_BIN="$(CURDIR)/rankcast" npm test

# Prints the published figures. To run less: make bench ARGS="top --players 1000".
bench: build
	$(WITH_PROGRAMS) go run ./cmd/bench --server ./rankcast $(ARGS)

lint-version:
	@echo $(LINT_VERSION)

bin/lint-$(LINT_VERSION)/golangci-lint:
	@echo "Building golangci-lint $(LINT_VERSION) into ./bin; this happens once."
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION)
