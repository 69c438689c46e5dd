# Needs Go, make, and one of micromamba, mamba or conda.
export TOOLBOX ?= $(CURDIR)/.toolbox
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
PLATFORM := $(shell go env GOOS)-$(shell go env GOARCH)
BINARY := plugins/bin/daytwo-talos-$(PLATFORM)
# How many test packages run at once. Each starts a cluster, which spends much of its time waiting.
LABS ?= 3

export PATH := $(TOOLBOX)/bin:$(CURDIR)/build:$(PATH)
# One set of flags everywhere, so that builds, tests and lint share Go's cache.
export CGO_ENABLED := 0
export GOFLAGS := -trimpath -buildvcs=false

.PHONY: demo demo-life bench toolbox toolbox-extras dist build build-modules build-lab generate check-generated lint lint-go lint-python lint-ansible test test-unit test-e2e test-long

toolbox: $(TOOLBOX)/.installed

$(TOOLBOX)/.installed: tests/toolbox.yml
$(TOOLBOX)-extras/.installed: tests/toolbox-extras.yml
$(TOOLBOX)-peers/.installed: tests/toolbox-peers.yml
$(TOOLBOX)/.installed $(TOOLBOX)-extras/.installed $(TOOLBOX)-peers/.installed:
	@test -n "$(CONDA)" || { echo "Install micromamba, mamba or conda: the toolbox comes from conda-forge." >&2; exit 1; }
	cmp -s $< $@ || { rm -rf "$(@D)" && $(CONDA) env create --yes --quiet --prefix "$(@D)" --file $<; }
	cp $< $@

# For root, as in a CI container, sshd starts only with the account and the folder that its packages would make.
toolbox-extras: $(TOOLBOX)-extras/.installed
ifeq ($(shell id -u),0)
	id sshd >/dev/null 2>&1 || useradd --system --home-dir /var/empty --shell /usr/sbin/nologin sshd
	mkdir -p /var/empty
endif

# conda-forge's ansible-runner is years old. Debian's is unpacked, not installed, which needs no root.
$(TOOLBOX)-extras/runner: $(TOOLBOX)-extras/.installed
	.ci/unpack-debian python3-ansible-runner "$@"

# conda-forge has no Alertmanager, so this is Debian's too. The path of its templates is compiled in, and is made relative.
$(TOOLBOX)-extras/alertmanager: $(TOOLBOX)-extras/.installed
	.ci/unpack-debian prometheus-alertmanager "$@.new"
	sed -i 's|/usr/share/prometheus/alertmanager|.usr/share/prometheus/alertmanager|g' "$@.new/usr/bin/prometheus-alertmanager"
	ln -s usr "$@.new/.usr"
	rm -rf "$@" && mv "$@.new" "$@"

build: build-modules build-lab

build-modules:
	cd go && go build -ldflags '-s -w' -o ../$(BINARY) ./cmd/daytwo-talos

build-lab:
	cd go && go build -ldflags '-s -w' -o ../build/talos-lab ./cmd/talos-lab

demo: toolbox build
	tests/demo

demo-life: toolbox build
	tests/demo-life

# It wants the machine to itself. The figures and the chart go to build/bench/. BENCH chooses tests, as go test -run does.
BENCH ?= .
bench: toolbox $(TOOLBOX)-peers/.installed build
	cd go && go test -count=1 -v -timeout 2h -tags bench ./e2e/bench -run '$(value BENCH)'

# It can reboot machines, so it takes nothing from the environment. See docs/conformance.md.
.PHONY: conformance
from-command-line = $(if $(filter command line,$(origin $(1))),--$(2) "$$$(1)")
conformance:
	@test "$(origin TALOSCONFIG)" = "command line" || { echo "Name a throwaway cluster: make conformance TALOSCONFIG=path" >&2; exit 1; }
	cd go && go build -o ../build/talos-conformance ./e2e/conformance
	@build/talos-conformance --talosconfig "$$TALOSCONFIG" --report build/conformance.md \
		$(call from-command-line,DISRUPT,disrupt) $(call from-command-line,INSTALLER,installer)

PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
DIST ?= build/dist

dist: toolbox
	.ci/dist "$(DIST)" $(PLATFORMS)

generate: build-modules
	$(BINARY) --generate .

check-generated: build-modules
	$(BINARY) --check-generated .

lint: lint-go lint-python lint-ansible

lint-go: toolbox
	cd go && golangci-lint run --allow-serial-runners

lint-python: toolbox
	ruff check --quiet
	ruff format --quiet --diff
	mypy

lint-ansible: toolbox
	ANSIBLE_COLLECTIONS_PATH=playbooks/collections ansible-lint </dev/null

test: toolbox build check-generated lint test-unit test-e2e

test-unit: toolbox build
	cd go && go test -timeout 20m ./cmd/... ./internal/...

# Go's test cache cannot see the playbooks and binaries that these tests run, hence -count=1. The longest packages start first.
test-e2e: toolbox toolbox-extras $(TOOLBOX)-extras/alertmanager build
	cd go && go test -count=1 -p $(LABS) -timeout 40m ./e2e/upgrade ./e2e/folder ./e2e/install ./e2e/config ./e2e/etcd ./e2e/roles ./e2e/kubernetes ./e2e/...

test-long: toolbox toolbox-extras $(TOOLBOX)-extras/runner $(TOOLBOX)-extras/alertmanager build
	cd go && go test -count=1 -p $(LABS) -timeout 3h -tags long ./e2e/...

.PHONY: soak soak-random soak-converge soak-kill soak-storm soak-mutation fuzz race

SEEDS ?= 1-200
CONVERGE_SEEDS ?= 1-50
STORM ?= 1
FUZZ_TIME ?= 15s
# These labs mostly wait, so more of them fit than in the other tests.
SOAK_LABS ?= 4
SOAK = cd go && go test -count=1 -v -timeout 2h -tags soak -parallel $(SOAK_LABS) ./e2e/soak -labs $(SOAK_LABS)

soak: soak-random soak-converge soak-kill soak-storm soak-mutation fuzz race

soak-random: toolbox build
	$(SOAK) -run '^TestRandomRuns' -seeds $(SEEDS)

soak-converge: toolbox build
	$(SOAK) -run '^TestRandomConverges' -seeds $(CONVERGE_SEEDS)

soak-kill: toolbox build
	$(SOAK) -run '^Test(Roles|Killed)'

soak-storm: toolbox build
	$(SOAK) -run '^TestRoles' -storm $(STORM)

soak-mutation: toolbox build
	$(SOAK) -run '^TestEachRule'

fuzz:
	.ci/fuzz $(FUZZ_TIME)

RACE := $(CURDIR)/build/race

# The race detector needs cgo, and so a C compiler. It logs to files, since a module that is killed has no exit code to fail by.
race: toolbox build
	cd go && CGO_ENABLED=1 go test -race -timeout 20m ./cmd/... ./internal/...
	rm -rf "$(RACE)"
	cd go && CGO_ENABLED=1 go build -race -o "$(RACE)/daytwo-talos" ./cmd/daytwo-talos
	cd go && DAYTWO_TALOS_BINARY="$(RACE)/daytwo-talos" GORACE="log_path=$(RACE)/report atexit_sleep_ms=0" \
		go test -count=1 -p 1 -timeout 40m ./e2e/upgrade ./e2e/drain -run '^(TestRollingUpgrade|TestBudgetsAreDrainedSideBySideAndEachInTurn)$$'; \
		status=$$?; ! find "$(RACE)" -name 'report.*' -exec cat {} + | grep . && exit $$status
