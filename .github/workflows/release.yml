# A tag such as v1.0.0 drafts a release with the packages of each platform. Run by hand, it only builds them.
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
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - name: The tag names this version
        if: github.ref_type == 'tag'
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: rustup update stable
      - run: .ci/run

  package:
    strategy:
      fail-fast: false
      matrix:
        # The binary needs the C library that it was built with, so Linux is an old one.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable
      - run: ./x package
      - name: Store and recall
        env:
          MYMEM_HOME: ${{ runner.temp }}/home
        run: |
          dist/mymem store "I take my coffee black"
          dist/mymem recall coffee | grep black
      - name: Name each file for its platform
        run: |
          cd dist
          name=$(basename mymem-*.tgz .tgz)
          mkdir ../assets
          mv "$name.tgz" ../assets
          tar -czf "../assets/$name-cli.tar.gz" -- *
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: assets/

  draft:
    if: github.ref_type == 'tag'
    needs: [check, package]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum mymem-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes mymem-* SHA256SUMS
