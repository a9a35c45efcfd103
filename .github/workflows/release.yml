# Builds an archive for each system and tries it. For a tag, it also drafts a release with them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  archive:
    strategy:
      fail-fast: false
      matrix:
        # A binary needs the C library that it was built with, so Linux is not the latest.
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    env:
      # With this, Windows needs no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 21
      - name: Build
        run: |
          rustup toolchain install stable --profile minimal
          cargo +stable build --release --locked -p lineal
          node scripts/release.mjs
      - name: Keep only a Java runtime
        uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 21
          java-package: jre
      - name: Try the archive outside the checkout
        run: |
          archives="$PWD/target/dist"
          cd "$RUNNER_TEMP"
          if [ "$RUNNER_OS" = Windows ]; then unzip -q "$archives"/*.zip; else tar -xzf "$archives"/*.tar.gz; fi
          cd lineal-*/
          ./lineal scan examples/roastery
          ./lineal lineage Sales.Revenue > answer.txt
          grep UnitPrice answer.txt
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: target/dist/*
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: archive
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" lineal-* --repo "$GITHUB_REPOSITORY" --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
