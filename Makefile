LINT_VERSION := 2.12.2
LINT := $(or $(shell command -v golangci-lint),bin/lint-$(LINT_VERSION)/golangci-lint)

# Debian and Homebrew keep nginx and PostgreSQL's server programs off the path.
UNLISTED := /usr/sbin /usr/lib/postgresql/*/bin /opt/homebrew/opt/postgresql*/bin /usr/local/opt/postgresql*/bin
WITH_PROGRAMS := PATH="$$PATH$$(printf ':%s' $(UNLISTED))"

# Chromium's headless shell does a quarter less work than the whole browser.
export CHROMIUM ?= $(shell command -v chromium-headless-shell)

# This leaves out gin's MessagePack codec, which is unused and slow to compile.
export GOFLAGS := $(shell go env GOFLAGS) -tags=nomsgpack

# The race detector leaves out SQLite's translated C, which is slow to check. Leave out no package that has generic
# code: the linker shares that among packages, and an unchecked copy of sync.Map gives false reports.
RACE := -race -gcflags='modernc.org/...=-d=checkptr=0 -dwarf=false' -gcflags='modernc.org/sqlite/lib=-race=false -d=checkptr=0 -dwarf=false'

# The race detector makes a test five times slower, so make test gives it only the packages that coordinate goroutines. One is
# web, whose tests run the engine and every feature. Of two slow packages it gets the tests that make calls side by side.
# make test-race gives it every test.
CONCURRENT := ./cache ./hub ./web ./web/client ./web/conns $(addprefix ./rank/internal/,batch changefeed standings) \
	$(addprefix ./rank/store/,localstore memstore redisstore) $(addprefix ./rank/feature/,feed queue webhooks)
CONCURRENT_TESTS := -run 'AtOnce|During|Lease|Queue|Racing|Subscriber|Wait|While' ./rank ./rank/store/sqlstore
TEST_RACE := $(WITH_PROGRAMS) GORACE=atexit_sleep_ms=0 go test $(RACE) -vet=off

# A binary for shipping is static and trimmed, and knows its commit.
RELEASE := CGO_ENABLED=0 go build -trimpath -buildvcs=auto -ldflags="-s -w"
PLATFORMS := linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64 windows-arm64
SHA256 := $(if $(shell command -v sha256sum),sha256sum,shasum -a 256)
GO_BIN = $(or $(shell go env GOBIN),$(shell go env GOPATH | cut -d: -f1)/bin)

.PHONY: build build-race install dist npm test programs test-go test-race test-bench lint vet-platforms check-compose test-pages test-client test-redis test-mysql fuzz bench lint-version

# Builds the server as ./rankcast.
build:
	go build -o rankcast ./cmd/server

# Puts rankcast in Go's bin folder. The go command would name it after its package, "server".
install:
	$(RELEASE) -o "$(GO_BIN)/rankcast$$(go env GOEXE)" ./cmd/server

# Builds dist/OS-ARCH/rankcast and dist/SHA256SUMS. To build less: make dist PLATFORMS=linux-amd64.
dist:
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
		export GOOS=$${platform%-*} GOARCH=$${platform#*-}; \
		$(RELEASE) -o "dist/$$platform/rankcast$$(go env GOEXE)" ./cmd/server; \
	done
	cd dist && $(SHA256) */rankcast* > SHA256SUMS

# Packs the JavaScript client as dist/rankcast-client-VERSION.tgz.
npm:
	mkdir -p dist
	cd web/npm && npm ci --no-audit --no-fund && npm pack --pack-destination ../../dist

# Runs every check, after installing the programs that they need.
test: programs test-go test-bench lint vet-platforms check-compose test-pages test-client

programs:
	@$(WITH_PROGRAMS) bash .ci/install.sh

# Compiles what the Go tests need, for CI to do while it installs.
build-race:
	go build $(RACE) $(CONCURRENT) ./rank/store/sqlstore

# The linter runs go vet.
test-go: programs
	$(TEST_RACE) $(CONCURRENT)
	$(TEST_RACE) $(CONCURRENT_TESTS)
	$(WITH_PROGRAMS) go test -vet=off $(filter-out $(shell go list $(CONCURRENT)),$(shell go list ./...))

test-race: programs
	$(TEST_RACE) ./...

# The benchmark is its own Go module, which ./... does not reach.
test-bench: programs
	$(WITH_PROGRAMS) go -C cmd/bench test -vet=off ./...

# A cache shared between clones would report another clone's paths, which no exclusion matches.
lint: $(LINT)
	set -e; for module in . cmd/bench .ci/vet; do \
		(cd $$module && GOLANGCI_LINT_CACHE="$(CURDIR)/bin/lint-cache" "$(abspath $(LINT))" run); \
	done

# Vets the code and the tests for macOS and Windows. All their source is in memory at once, so GOGC is not raised.
vet-platforms:
	go -C .ci/vet build -o "$(CURDIR)/bin/vet" .
	GOGC=100 GOOS=darwin GOARCH=arm64 bin/vet ./...
	GOGC=100 GOOS=windows GOARCH=amd64 bin/vet ./...

check-compose:
	@bash .ci/check-compose.sh

test-pages: programs build
	cd web/pages && npm ci --no-audit --no-fund && npm run lint && npm run types
	cd web/pages && RANKCAST_BIN="$(CURDIR)/rankcast" npm test
	cd web/pages && RANKCAST_BIN="$(CURDIR)/rankcast" npm run test:firefox

test-client: programs build
	cd web/openapi/client && npm ci --no-audit --no-fund && RANKCAST_BIN="$(CURDIR)/rankcast" npm test
	cd web/npm && npm ci --no-audit --no-fund && RANKCAST_BIN="$(CURDIR)/rankcast" npm test

# Runs the store's conformance suite on other programs: make test-redis REDIS="/opt/redis-8/redis-server valkey-server".
test-redis:
	$(if $(REDIS),,$(error name the programs to test, as in: make test-redis REDIS="/opt/redis-8/redis-server valkey-server"))
	@set -e; for program in $(foreach name,$(REDIS),$(if $(findstring /,$(name)),"$(abspath $(name))",$(name))); do \
		"$$program" --version; \
		RANKCAST_TEST_REDIS="$$program" go test -count=1 -run '^TestConformance' ./rank/store/redisstore; \
	done

# Runs the tests that use MariaDB on another server: make test-mysql MYSQLD=/opt/mysql/bin/mysqld.
test-mysql:
	$(if $(MYSQLD),,$(error name the server to test, as in: make test-mysql MYSQLD=/opt/mysql/bin/mysqld))
	$(WITH_PROGRAMS) RANKCAST_TEST_MYSQLD="$(abspath $(MYSQLD))" go test -count=1 -p 1 ./rank/store/sqlstore ./rank/feature/sqlview
	$(WITH_PROGRAMS) RANKCAST_TEST_MYSQLD="$(abspath $(MYSQLD))" go test -count=1 -run '(EveryAcknowledged|DataMovesUp)/MySQL' ./cmd/server

# Runs each fuzz target in turn: make fuzz FUZZTIME=5m. What fails is saved under testdata/fuzz, as a test.
FUZZTIME := 20s
fuzz:
	@set -e; for file in $$(git ls-files '*/fuzz_test.go'); do \
		for target in $$(grep -o '^func Fuzz[A-Za-z]*' $$file | cut -c6-); do \
			echo "$$target in $${file%/*}"; \
			go test ./$${file%/*} -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) $(ARGS); \
		done; \
	done

# Prints the published figures. To run less: make bench ARGS="top --players 1000".
bench: build
	go -C cmd/bench build -o "$(CURDIR)/bin/bench" .
	$(WITH_PROGRAMS) bin/bench --server ./rankcast $(ARGS)

lint-version:
	@echo $(LINT_VERSION)

bin/lint-$(LINT_VERSION)/golangci-lint:
	@echo "Building golangci-lint $(LINT_VERSION) into ./bin; this happens once."
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION)
