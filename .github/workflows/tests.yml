name: Tests

on:
  push:
    branches-ignore: [main]  # there, publishing calls this workflow
  pull_request:
  workflow_call:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The runner has Chrome and sets CI, under which a skipped test fails.
          - {system: ubuntu-latest, python: "3.11", command: python3 run.py test}
          - {system: macos-latest, python: "3.12", command: python3 run.py test --no-browser}
          - {system: windows-latest, python: "3.12", command: python run.py test --no-browser}
    name: ${{ matrix.system }}
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: constraints.txt
      - run: ${{ matrix.command }}
