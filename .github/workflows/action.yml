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
