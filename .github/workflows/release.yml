name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        # Each runner has its target's processor, so that it can run what it builds.
        include:
          - {target: x86_64-unknown-linux-musl, runner: ubuntu-24.04}
          - {target: aarch64-unknown-linux-musl, runner: ubuntu-24.04-arm}
          - {target: x86_64-apple-darwin, runner: macos-15-intel}
          - {target: aarch64-apple-darwin, runner: macos-15}
          - {target: x86_64-pc-windows-msvc, runner: windows-2025}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      RUSTUP_TOOLCHAIN: 1.95.0
      TARGET: ${{ matrix.target }}
      # With its C runtime linked in, the Windows binary needs no Visual C++ redistributable.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@9c091bb21b7c1c1d1991bb908d89e4e9dddfe3e0 # v7.0.0
        with:
          persist-credentials: false
      - name: Install the tools
        run: |
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET" --no-self-update
          python -m venv target/venv
          if [ "$RUNNER_OS" = Windows ]; then folder=Scripts; else folder=bin; fi
          "target/venv/$folder/pip" install maturin==1.17.3 ziglang==0.17.1 uv==0.14.0
          echo "$GITHUB_WORKSPACE/target/venv/$folder" >> "$GITHUB_PATH"
      - name: Build the wheel and the archive
        run: |
          options=(--release --target "$TARGET" --out target/dist)
          # Linux is built as in .ci/dist, which gives the reasons.
          if [ "$RUNNER_OS" = Linux ]; then
            sudo apt-get update && sudo apt-get install --yes valgrind
            options+=(--zig --compatibility manylinux2014 musllinux_1_1)
            options+=(-- -C link-arg=-pie -C linker="$PWD/.ci/link" -C linker-flavor=gcc)
          fi
          maturin build "${options[@]}"
          python .ci/archive "$TARGET" target/dist
      - name: Check that the wheel has the tag's version, and renders
        run: |
          run() { uv tool run --from target/dist/*.whl schedule-prompt "$@"; }
          run --version | grep -xF "schedule-prompt ${GITHUB_REF_NAME#v}"
          run render --format text "water the ferns" | grep -F "water the ferns"
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: ${{ matrix.target }}
          path: target/dist

  draft:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- schedule* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes schedule* SHA256SUMS
