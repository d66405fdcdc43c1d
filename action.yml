name: shapecheck
description: Proves unsafe Rust, and the C that it calls, memory safe
branding:
  icon: shield
  color: blue

inputs:
  arguments:
    description: Arguments of `cargo shapecheck`, separated by spaces
    default: --workspace
  working-directory:
    description: Where to run it
    default: .
  upload-sarif:
    description: "Whether to send the findings to code scanning, which needs `security-events: write`"
    default: "false"

outputs:
  sarif:
    description: The path of the SARIF file
    value: ${{ steps.check.outputs.sarif }}

runs:
  using: composite
  steps:
    - name: Identify this release
      id: release
      shell: bash
      run: |
        sources=$(find "$GITHUB_ACTION_PATH" '(' -name .git -o -name target ')' -prune -o -type f -print |
          sort | git hash-object --stdin-paths)
        echo "key=$({ rustc -vV; echo "$sources"; } | git hash-object --stdin)" >> "$GITHUB_OUTPUT"

    - name: Restore the tool
      id: tool
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/shapecheck-tool
        key: shapecheck-${{ runner.os }}-${{ runner.arch }}-${{ steps.release.outputs.key }}

    - name: Install the tool
      if: steps.tool.outputs.cache-hit != 'true'
      shell: bash
      run: cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/shapecheck-tool"

    # Now, because a job that fails saves nothing at its end.
    - name: Keep the tool
      if: steps.tool.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/shapecheck-tool
        key: ${{ steps.tool.outputs.cache-primary-key }}

    - name: Check
      id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGUMENTS: ${{ inputs.arguments }}
      run: |
        echo "$RUNNER_TEMP/shapecheck-tool/bin" >> "$GITHUB_PATH"
        read -r -d '' -a words <<< "$ARGUMENTS" || true
        sarif=$RUNNER_TEMP/shapecheck.sarif
        rm -f "$sarif"
        # The option goes before the flags of the C compiler, and a part has no findings of its own.
        arguments=() option=(--sarif "$sarif")
        [[ $ARGUMENTS != *--partition* ]] || option=()
        for word in "${words[@]}"; do
          if [[ $word == -- ]]; then arguments+=("${option[@]}"); option=(); fi
          arguments+=("$word")
        done
        status=0
        "$RUNNER_TEMP/shapecheck-tool/bin/cargo-shapecheck" "${arguments[@]}" "${option[@]}" || status=$?
        [[ ! -f $sarif ]] || echo "sarif=$sarif" >> "$GITHUB_OUTPUT"
        exit "$status"

    - name: Upload the findings
      if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.check.outputs.sarif != '' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.check.outputs.sarif }}
        category: shapecheck
