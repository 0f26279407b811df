version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - exhaustive
    - forbidigo
    - gocheckcompilerdirectives
    - gocritic
    - gocyclo
    - godox
    - intrange
    - lll
    - makezero
    - misspell
    - modernize
    - nilnesserr
    - nolintlint
    - nosprintfhostport
    - reassign
    - revive
    - sloglint
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    # A switch with no default must name every case, and so must a table marked //exhaustive:enforce.
    exhaustive:
      check: [switch, map]
      explicit-exhaustive-map: true
      default-signifies-exhaustive: true
    forbidigo:
      forbid:
        - pattern: ^(fmt\.Print.*|print|println)$
          msg: standard output belongs to MCP; write to the writer you were given
        - pattern: ^(os\.Exit|log\.Fatal.*)$
          msg: only cmd exits the process
        - pattern: ^[tb]\.Skip.*$
          msg: a test that cannot run fails
    gocyclo:
      min-complexity: 25
    misspell:
      mode: default
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      # Unchecked Close, Flush, Remove and print calls.
      - std-error-handling
    rules:
      - path: ^cmd/
        linters: [forbidigo]
        text: os\.Exit
      # A table's row or a page's markup reads best on one line.
      - path: _test\.go$
        linters: [lll]
      # A call is named after its tool, and has a one-line Tool method.
      - path: ^internal/session/tools/
        linters: [revive]
        text: exported method|stutters
      # A tool's run method has the signature that all tools share.
      - path: ^internal/session/tools/
        linters: [unparam]
        text: \.run - result

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
