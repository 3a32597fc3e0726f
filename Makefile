export CGO_ENABLED ?= 0

.PHONY: build test test-faults lint release fuzz simulate bench bench-wide bench-peers kafka kafka-stop

build:
	go build -o bin/kvitto ./cmd/kvitto

# Passes with Go alone, and lists what it skipped for want of a broker or of the test vectors.
test:
	@scripts/test.sh

lint:
	go vet ./...
	golangci-lint run

test-faults:
	go test ./internal/faults -v -timeout 2h -submissions 100000 -faults 50 -soak 10m -bench . -benchtime 3x

fuzz:
	scripts/fuzz.sh

simulate:
	go test ./internal/simulation -run '^TestSimulation$$' -v -timeout 1h -events 1000000 -seed $(or $(SEED),1)

bench:
	go test ./bench -run '^$$' -bench 'Groth16|Gnark|SP1|Snarkjs|Ed25519|Receipt|Machine' -timeout 1h

# Every format, command and look-up, through each interface. The Kafka rows need KVITTO_TEST_KAFKA.
bench-wide:
	go test ./bench -run '^$$' -bench 'Formats|Commands|Market' -benchtime 300ms -timeout 1h
	go test ./bench -run '^$$' -bench Load -benchtime 1x

# Needs cargo, npm and python3, and installs the peers from their own registries.
bench-peers:
	RUSTFLAGS='-C target-cpu=native' cargo build --release --locked --manifest-path bench/peers/rust/Cargo.toml
	cd bench/peers/node && npm install --no-package-lock --silent
	python3 -m venv .cache/python && .cache/python/bin/pip install --quiet "$$(grep duckdb .ci/requirements.txt)"
	@cargo tree --manifest-path bench/peers/rust/Cargo.toml --depth 1 --prefix none; rustc --version; go version; node --version
	@grep snarkjs bench/peers/node/package.json; grep duckdb .ci/requirements.txt
	KVITTO_TEST_PYTHON=$(CURDIR)/.cache/python/bin/python go test ./bench -v -run '^$$' -bench 'Peers|Recompute' -benchtime 5x

release:
	scripts/release.sh

kafka:
	scripts/kafka/kafka.sh start

kafka-stop:
	scripts/kafka/kafka.sh stop
