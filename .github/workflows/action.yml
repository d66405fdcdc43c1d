name: Action

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  examples:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - name: The example is proved
        uses: ./
        with:
          working-directory: examples/queue
          arguments: -D warnings -D unproved
      - name: Its twin is not
        id: twin
        continue-on-error: true
        uses: ./
        with:
          working-directory: examples/queue-faulty
      - name: The twin's fault is in the SARIF file
        env:
          OUTCOME: ${{ steps.twin.outcome }}
          SARIF: ${{ steps.twin.outputs.sarif }}
        run: |
          test "$OUTCOME" = failure
          jq -e '.runs[0].results[0].ruleId == "shapecheck::use-after-free"' "$SARIF"

  pinned:
    runs-on: ubuntu-latest
    strategy:
      matrix: { rust: ["1.88.0"] }
    steps:
      - uses: actions/checkout@v5
      - name: Pin a toolchain that cannot build the tool
        env:
          RUST: ${{ matrix.rust }}
        run: |
          printf '[toolchain]\nchannel = "%s"\n' "$RUST" > rust-toolchain.toml
          rustup toolchain install "$RUST" --profile minimal --no-self-update
      - id: check
        uses: ./
        with:
          working-directory: examples/queue
          arguments: -D warnings -D unproved --report report.json
      - name: The check ran on that toolchain, under a category of its own
        env:
          RUST: ${{ matrix.rust }}
          CATEGORY: ${{ steps.check.outputs.category }}
        run: |
          jq -e '.build.rustc == env.RUST' examples/queue/report.json
          [[ $CATEGORY == shapecheck-?* ]]
