version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - gosec
    - intrange
    - makezero
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - sloglint
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    gosec:
      excludes:
        - G104 # unchecked errors, which errcheck reports
        - G115 # every integer conversion
        - G404 # math/rand, used for jitter and samples
    misspell:
      locale: UK
      mode: restricted # comments only: protocols and libraries spell their own names
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    generated: strict
    presets:
      - std-error-handling # Close, Flush and printing
    paths:
      - node_modules
    rules:
      # Tests start servers, read their own files and hold made-up keys.
      - path: _test\.go$
        linters: [gosec]
      # Paths and addresses from the command line are the operator's own, not tainted input.
      - path: ^(cmd|rank/store/sqlstore)/
        linters: [gosec]
        text: ^G70[34]
      # The JSON library's tag option "embed" is newer than the linter's list of options.
      - linters: [staticcheck]
        text: ^SA5008.*embed

formatters:
  enable:
    - gofumpt
  exclusions:
    generated: strict
    paths:
      - node_modules

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
