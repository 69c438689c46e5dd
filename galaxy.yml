--- # noqa: galaxy[no-repository]
namespace: daytwo
name: talos
version: 0.2.0
readme: README.md
authors:
  - The daytwo.talos authors
description: The whole life of a Talos Linux cluster. Create, upgrade, drain, reconfigure, rotate, replace and recover, without talosctl or kubectl.
license:
  - Apache-2.0
tags:
  - infrastructure
  - kubernetes
  - linux
  - talos
build_ignore:
  - .ansible
  - .ansible-lint
  - .ci
  - .gitattributes
  - .gitignore
  - .mypy_cache
  - .ruff_cache
  - .toolbox*
  - Makefile
  - build
  - go/.golangci.yml
  - go/e2e
  - "*_test.go"
  - "*/testdata"
  - "*__pycache__"
  - playbooks/collections
  - pyproject.toml
  - tests
