# Needs Go, make, and one of micromamba, mamba or conda.
TOOLBOX ?= $(CURDIR)/.toolbox
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
PLATFORM := $(shell go env GOOS)-$(shell go env GOARCH)

export PATH := $(TOOLBOX)/bin:$(CURDIR)/build:$(PATH)
# One set of flags everywhere, so that builds, tests and lint share Go's cache.
export CGO_ENABLED := 0
export GOFLAGS := -trimpath -buildvcs=false

.PHONY: toolbox build build-modules build-lab

toolbox: $(TOOLBOX)/.installed

$(TOOLBOX)/.installed: tests/toolbox.yml
	@test -n "$(CONDA)" || { echo "Install micromamba, mamba or conda: the toolbox comes from conda-forge." >&2; exit 1; }
	cmp -s $< $@ || { rm -rf "$(TOOLBOX)" && $(CONDA) env create --yes --quiet --prefix "$(TOOLBOX)" --file $<; }
	cp $< $@

build: build-modules build-lab

build-modules:
	cd go && go build -ldflags '-s -w' -o ../plugins/bin/daytwo-talos-$(PLATFORM) ./cmd/daytwo-talos

build-lab:
	cd go && go build -ldflags '-s -w' -o ../build/talos-lab ./cmd/talos-lab
