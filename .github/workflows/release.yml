# Attaches each platform's C package to a release, so that C users need no Rust.
name: Release

on:
  release:
    types: [published]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    # The same compilers as CI checks the archives with.
    container: rust:1.95-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - run: cargo xtask setup
      - run: cargo xtask dist --package
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: target/dist/tickmark-*.tar.gz
          if-no-files-found: error

  # A job of its own, so that no build script runs beside a token that can write.
  attach:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: packages
      # No file matches unless the tag, such as v0.1.0, is the packages' version.
      - run: gh release upload --clobber "$TAG" "tickmark-${TAG#v}"-*.tar.gz
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
          TAG: ${{ github.event.release.tag_name }}
