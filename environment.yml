# What `x` installs from conda-forge when the machine has no program that will do.
name: mymem
channels:
  - conda-forge
dependencies:
  - rust=1.96.0
  - rust-std-wasm32-unknown-unknown=1.96.0
  - nodejs=24.16.0
  - postgresql=18.6
  - seaweedfs=4.18
  - actionlint=1.7.12
  - cargo-deny=0.19.0
  - shellcheck=0.11.0
