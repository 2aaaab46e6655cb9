name: accelkit performance gate
description: Hold performance results to their targets with perf-report check

inputs:
  results:
    description: The files and folders to check, one a line. Patterns such as build/*.csv are expanded.
    required: true
  targets:
    description: A targets file
    default: ""
  history:
    description: A history store whose earlier runs the results are held to as well. It need not exist yet.
    default: ""
  branch:
    description: The branch whose runs are recorded in the store, and are the baseline
    default: ${{ github.event.repository.default_branch }}
  machine:
    description: The kind of machine, which has its own runs and targets
    default: ""
  date:
    description: Read only the shards of this day (YYYY_MM_DD, FIRST..LAST or today)
    default: ""
  allow-improvement:
    description: Whether a result that is better than its fixed limits passes (true or false)
    default: "false"

outputs:
  outcome:
    description: passed, failed, no-baseline while the store has too few runs, or error for bad input or nothing to check
    value: ${{ steps.gate.outputs.outcome }}

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      working-directory: ${{ github.action_path }}/../../..
      run: |
        digest=$(find Cargo.* bins crates -type f -print0 | sort -z | xargs -0 cat | git hash-object --stdin)
        echo "digest=$digest" >> "$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/accelkit
        key: accelkit-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      working-directory: ${{ github.action_path }}/../../..
      run: cargo install --locked --path bins --bin perf-report --root "$RUNNER_TEMP/accelkit"
    # Saved before the gate, since a job that fails saves no cache at its end.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/accelkit
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - id: gate
      shell: bash
      env:
        GATE_RESULTS: ${{ inputs.results }}
        GATE_TARGETS: ${{ inputs.targets }}
        GATE_HISTORY: ${{ inputs.history }}
        GATE_BRANCH: ${{ inputs.branch }}
        GATE_MACHINE: ${{ inputs.machine }}
        GATE_DATE: ${{ inputs.date }}
        GATE_ALLOW_IMPROVEMENT: ${{ inputs.allow-improvement }}
      run: |
        echo "$RUNNER_TEMP/accelkit/bin" >> "$GITHUB_PATH"
        PATH="$RUNNER_TEMP/accelkit/bin:$PATH" bash "$GITHUB_ACTION_PATH/gate.sh"
