schema: 1
project: {name: p, source: ., version: "1"}
defaults:
  formats: [tar.zst, zip, tar.gz, tar.xz]
  env: {NAME: value}
variants:
  - name: profiled
    cuda: "12.4"
    profile: own
    cmake: {OPTION: ON}
    targets: [app]
    components: [runtime]
    build-type: RelWithDebInfo
    arch-variable: P_ARCHS
    bundle-runtime: companion
    cuda-libraries: [cublas]
    shards: 4
    runner: [self-hosted, linux]
    container: debian:12
    packages: [libssl-dev]
    check-name: build (12.4)
  - name: listed
    os: linux
    cpu: arm64
    cuda: "13.0"
    archs: [75-virtual, 80-virtual, 120f-real]
    gpus: [T4, "8.6"]
    min-driver: 580
    gates: [800]
    accept: [{rule: gate-crossed, gpus: [H100], file: "*.cu", reason: Measured}]
    compress-mode: speed
    cuda-flags: [-lineinfo]
    host-compiler: g++
    nvcc-threads: 2
    jobs: 2
    memory-per-compile: 3GiB
    remote-cache: redis://localhost
    preset: release
  - name: commanded
    cache: false
    command: [[make], [make, install, "DESTDIR=${CUSHIP_STAGE}"]]
    stage: [install, bin/app, {from: "*.so*", to: lib}, {source: LICENSE}]
    external: [libz.so*]
    glibc: "2.28"
    smoke: [bin/app, --version]
    prefix: p
    effort: best
    links: flatten
    link-duplicates: true
    max-size: 1.5GB
