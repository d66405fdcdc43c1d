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
  category:
    description: >-
      The name under which code scanning keeps the findings. An upload replaces the last one of its
      name. The default is `shapecheck`, and in a matrix job that with a digest of the job's values
    default: ""

outputs:
  sarif:
    description: The path of the SARIF file
    value: ${{ steps.check.outputs.sarif }}
  category:
    description: The category of the findings
    value: ${{ steps.category.outputs.category }}

runs:
  using: composite
  steps:
    # The user's toolchain may be too old to build the tool. The tool also embeds what the compiler
    # that builds it prints, so a fixed release gives every job the same, tested tool.
    - name: Identify this release
      id: release
      shell: bash
      run: |
        sources=$(find "$GITHUB_ACTION_PATH" '(' -name .git -o -name target ')' -prune -o -type f -print |
          sort | git hash-object --stdin-paths)
        if command -v rustup > /dev/null; then
          compiler=$(sed -n 's/^rust-version = "\([0-9.]*\)".*/\1/p' "$GITHUB_ACTION_PATH/Cargo.toml")
          echo "toolchain=$compiler" >> "$GITHUB_OUTPUT"
        else
          compiler=$(rustc -vV)
        fi
        # A binary from one runner image may need a newer C library than another has.
        key=$(git hash-object --stdin <<< "${ImageOS-} $compiler $sources")
        echo "key=$key" >> "$GITHUB_OUTPUT"

    - name: Restore the tool
      id: tool
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/shapecheck-tool
        key: shapecheck-${{ runner.os }}-${{ runner.arch }}-${{ steps.release.outputs.key }}

    - name: Install the tool
      if: steps.tool.outputs.cache-hit != 'true'
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        TOOLCHAIN: ${{ steps.release.outputs.toolchain }}
      run: |
        # These are meant for the user's code, and for the user's compiler.
        unset RUSTFLAGS CARGO_ENCODED_RUSTFLAGS CARGO_BUILD_RUSTFLAGS CARGO_BUILD_TARGET CARGO_TARGET_DIR
        cargo=(cargo)
        if [[ -n $TOOLCHAIN ]]; then
          unset RUSTC CARGO_BUILD_RUSTC
          rustup toolchain install "$TOOLCHAIN" --profile minimal --no-self-update
          cargo=(rustup run "$TOOLCHAIN" cargo)
        fi
        "${cargo[@]}" install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/shapecheck-tool"

    # Now, because a job that fails saves nothing at its end.
    - name: Keep the tool
      if: steps.tool.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/shapecheck-tool
        key: ${{ steps.tool.outputs.cache-primary-key }}

    - name: Name the findings
      id: category
      shell: bash
      env:
        CATEGORY: ${{ inputs.category }}
        MATRIX: ${{ toJSON(matrix) }}
      run: |
        default=shapecheck
        if [[ $MATRIX == *:* ]]; then
          default+=-$(git hash-object --stdin <<< "$MATRIX" | cut -c 1-12)
        fi
        category=${CATEGORY:-$default}
        echo "category=${category//[$'\r\n']/}" >> "$GITHUB_OUTPUT"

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
        category: ${{ steps.category.outputs.category }}
