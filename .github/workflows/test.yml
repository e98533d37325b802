name: test

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    env:
      CGO_ENABLED: "1"
      XR18_HOST: 127.0.0.1
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # Go takes the version from the tags
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - run: go vet ./...
      - run: go test ./...
      - name: Build the server
        run: |
          flags=""
          if [ "$RUNNER_OS" = Windows ]; then flags="-extldflags=-static"; fi # MinGW's libraries go inside
          go build -trimpath -ldflags="$flags" -o "$RUNNER_TEMP/dist/mcpserver-$(go env GOOS)-$(go env GOARCH)$(go env GOEXE)" ./examples/mcpserver
          "$RUNNER_TEMP"/dist/mcpserver-* --version
      - uses: actions/upload-artifact@v4
        with:
          name: mcpserver-${{ runner.os }}
          path: ${{ runner.temp }}/dist

  check:
    runs-on: ubuntu-latest
    env:
      XR18_HOST: 127.0.0.1
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # for the last release's examples
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: sudo apt-get update && sudo apt-get install -y --no-install-recommends fluidsynth timgm6mb-soundfont
      - uses: golangci/golangci-lint-action@v8
        with:
          version: v2.12.2
      - run: .ci/released
      - run: .ci/race
      - name: The accuracy rows that need no corpus
        run: go test ./take/internal/accuracy -v -run 'EveryRow/heldout'
        env:
          BACKLINE_NO_SKIP: "1"

  release:
    if: github.ref_type == 'tag'
    needs: [test, check]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Attach the binaries to the tag
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes
          gh release upload "$GITHUB_REF_NAME" dist/* --clobber
