# Untested: this workflow has been linted, but has never run.
name: release
on:
  push:
    tags: ["v*"]
permissions: {}

jobs:
  build:
    strategy:
      matrix:
        include:
        - {runner: ubuntu-22.04, platform: linux-x86_64}
        - {runner: ubuntu-22.04-arm, platform: linux-aarch64}
        - {runner: macos-14, platform: macos-aarch64}
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
    steps:
    - uses: actions/checkout@v4
      with:
        persist-credentials: false
    - run: rustup toolchain install 1.95 --profile minimal && cargo +1.95 build --locked --release
    - run: tar -czf "plimsoll-$PLATFORM.tar.gz" LICENSE README.md -C target/release plimsoll
      env:
        PLATFORM: ${{ matrix.platform }}
    - uses: actions/upload-artifact@v4
      with:
        name: ${{ matrix.platform }}
        path: plimsoll-*.tar.gz

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
    - uses: actions/download-artifact@v4
      with:
        merge-multiple: true
    - run: sha256sum plimsoll-*.tar.gz > SHA256SUMS
    - run: gh release create "$GITHUB_REF_NAME" --generate-notes plimsoll-*.tar.gz SHA256SUMS
      env:
        GH_TOKEN: ${{ github.token }}
        GH_REPO: ${{ github.repository }}

  image:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      packages: write
    steps:
    - uses: actions/checkout@v4
      with:
        persist-credentials: false
    - run: |
        image="ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}"
        docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
        docker build --tag "$image" .
        docker push "$image"
      env:
        TOKEN: ${{ github.token }}
