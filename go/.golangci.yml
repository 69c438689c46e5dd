---
version: "2"
run:
  build-tags: [bench, long, soak]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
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
    gocognit:
      min-complexity: 30
  exclusions:
    presets: [comments, std-error-handling]
    rules:
      # Failures are sentences for an operator.
      - linters: [staticcheck, revive]
        text: "ST1005|error-strings"
      # Talos before 1.13 has only the calls that later versions deprecate.
      - linters: [staticcheck]
        text: 'SA1019: .*\.(Upgrade|ImagePull|ImageList)(Request|Response)? is deprecated'
      - linters: [revive]
        text: "unused-parameter"
      # Tables of drain cases read as sentences only with bare builder names.
      - linters: [revive]
        text: "dot-imports"
        source: internal/k8s/forecast/fixture
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [daytwo.talos]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
