# What `x` installs from conda-forge when the machine's own Rust or Node will not do.
name: mymem
channels:
  - conda-forge
dependencies:
  - rust=1.96.0
  - rust-std-wasm32-unknown-unknown=1.96.0
  - nodejs=24.16.0
  - postgresql=18.6
