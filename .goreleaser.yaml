version: 2
project_name: theseus

before:
  hooks:
    - scripts/release-assets v{{ .Version }}

builds:
  - main: ./cmd/theseus
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    tags: [release] # carries the engines that a binary cannot be itself
    ldflags: -s -w -X github.com/theseus/theseus/internal/version.stamped=v{{ .Version }}
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README*, completions/*]

checksum:
  name_template: checksums.txt
