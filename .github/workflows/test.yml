name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  CARGO_INCREMENTAL: 0
  WARP_VERSION: 1.0.17
  DXC_VERSION: 1.8.2505.32

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, backend: vulkan }
          - { os: macos-latest, backend: metal }
          - { os: windows-latest, backend: dx12, compiler: fxc }
          - { os: windows-latest, backend: dx12, compiler: dxc }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    env:
      WGPU_BACKEND: ${{ matrix.backend }}
      WGPU_DX12_COMPILER: ${{ matrix.compiler }}
    steps:
      - uses: actions/checkout@v5
      - uses: Swatinem/rust-cache@v2
      # The runner's own WARP and DXC change with its image. Windows looks beside a program first.
      - name: Pin WARP and DXC
        if: matrix.backend == 'dx12'
        run: |
          nuget install Microsoft.Direct3D.WARP -Version "$WARP_VERSION" -ExcludeVersion -OutputDirectory "$RUNNER_TEMP"
          nuget install Microsoft.Direct3D.DXC -Version "$DXC_VERSION" -ExcludeVersion -OutputDirectory "$RUNNER_TEMP"
          packages=$(cygpath "$RUNNER_TEMP")
          for folder in target/debug target/debug/deps; do
            mkdir -p "$folder"
            cp "$packages"/Microsoft.Direct3D.WARP/build/native/bin/x64/d3d10warp.dll "$folder"
            cp "$packages"/Microsoft.Direct3D.DXC/build/native/bin/x64/{dxcompiler,dxil}.dll "$folder"
          done
          cygpath --windows "$packages/Microsoft.Direct3D.DXC/build/native/bin/x64" >>"$GITHUB_PATH"
          echo "WGPU_ADAPTER_NAME=Microsoft Basic Render Driver" >>"$GITHUB_ENV"
      - name: Tests, on both wgpu versions
        run: scripts/with-adapter cargo test --locked --features wgpu-30
      - name: Conformance checks
        if: ${{ !cancelled() }}
        run: scripts/with-adapter target/debug/wgpu-reduce verify --quick
