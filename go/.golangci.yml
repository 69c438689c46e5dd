---
version: "2"
run:
  build-tags: [bench, long, soak]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocognit
    - gocritic
    - godox
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        lab-shares-no-mistakes:
          files: ["**/internal/lab/**"]
          allow: [daytwo.talos/internal/lab]
          list-mode: lax
          deny:
            - pkg: daytwo.talos/internal
              desc: the lab judges the product, so it shares no code with it
        work-is-unaware-of-ansible:
          files: ["**/internal/**", "!**/internal/modules/**", "!**/internal/docgen/**", "!**/internal/ansible/**", "!$test"]
          deny:
            - pkg: daytwo.talos/internal/ansible
              desc: only internal/modules knows of Ansible
            - pkg: daytwo.talos/internal/modules
              desc: imports point from the modules to the work
    gocognit:
      min-complexity: 30
  exclusions:
    presets: [comments, std-error-handling]
    rules:
      # Failures are sentences for an operator.
      - linters: [staticcheck, revive]
        text: "ST1005|error-strings"
      - linters: [revive]
        text: "unused-parameter"
      # Tables of drain cases read as sentences only with bare builder names.
      - linters: [revive]
        text: "dot-imports"
        source: internal/forecast/fixture
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [daytwo.talos]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
