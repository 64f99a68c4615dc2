name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-latest
    # The figures in crates/xtask/costs.csv are those of this Rust, and of Debian 12's gcc.
    container:
      image: rust:1.95-bookworm
      # Its first process reaps the children that the checks leave.
      options: --init
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      # The checkout belongs to the runner's user, and the container runs as root.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      # `cargo xtask setup` installs actionlint with it.
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: .ci/run
