name: Theseus
description: Replay flows on a website, or explore it, in a browser whose writes are held back
branding: {icon: shield, color: blue}

inputs:
  flows:
    description: Flow files or folders to replay, one to a line
    default: ""
  explore:
    description: An address to explore. With neither this nor flows, the action only installs Theseus
    default: ""
  strict:
    description: Fail a flow that passes with caveats (true or false)
    default: "false"
  parallel:
    description: How many flows run at once
    default: "1"
  shard:
    description: Run only share I of N, written I/N
    default: ""
  junit:
    description: Where to write the flows' results as JUnit XML
    default: ""
  baseline:
    description: An earlier exploration's JSON report; only new errors and writes then fail
    default: ""
  runs-dir:
    description: Where the runs and their reports go
    default: theseus-runs

outputs:
  runs-dir:
    description: The absolute path of the runs' folder
    value: ${{ steps.install.outputs.runs-dir }}

runs:
  using: composite
  steps:
    - id: go
      name: Look for Go
      shell: bash
      run: command -v go >/dev/null || echo "missing=true" >>"$GITHUB_OUTPUT"

    - if: steps.go.outputs.missing == 'true'
      uses: actions/setup-go@v6
      with:
        go-version: stable
        cache: false

    # Built from the action's own source, so the version is the one the workflow names.
    - id: install
      name: Install Theseus
      shell: bash
      env:
        RUNS_DIR: ${{ inputs.runs-dir }}
      run: |
        bin=$RUNNER_TEMP/theseus-bin
        CGO_ENABLED=0 GOTOOLCHAIN=auto go -C "$GITHUB_ACTION_PATH" build -trimpath -buildvcs=false \
          -o "$bin/theseus" ./cmd/theseus
        echo "$bin" >>"$GITHUB_PATH"
        # The process runtime runs the job's own Chromium, and needs no image.
        runtime=${THESEUS_RUNTIME:-}
        if [[ -z ${THESEUS_IMAGE:-} && ${runtime,,} != process ]]; then
          "$bin/theseus" image build
        fi
        mkdir -p -- "$RUNS_DIR"
        runs=$(realpath -- "$RUNS_DIR")
        echo "runs-dir=$runs" >>"$GITHUB_OUTPUT"
        echo "THESEUS_RUNS_DIR=$runs" >>"$GITHUB_ENV"

    - if: inputs.flows != ''
      name: Replay flows
      shell: bash
      env:
        INPUT_FLOWS: ${{ inputs.flows }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_PARALLEL: ${{ inputs.parallel }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_JUNIT: ${{ inputs.junit }}
      run: |
        mapfile -t flows < <(grep . <<<"$INPUT_FLOWS")
        theseus run "--strict=$INPUT_STRICT" "--parallel=$INPUT_PARALLEL" "--junit=$INPUT_JUNIT" \
          ${INPUT_SHARD:+"--shard=$INPUT_SHARD"} -- "${flows[@]}"

    - if: inputs.explore != ''
      name: Explore
      shell: bash
      env:
        INPUT_EXPLORE: ${{ inputs.explore }}
        INPUT_BASELINE: ${{ inputs.baseline }}
      run: theseus explore ${INPUT_BASELINE:+"--baseline=$INPUT_BASELINE"} -- "$INPUT_EXPLORE"
