# The full development environment. ./dev makes it in .env/, and again when this file changes.
name: zipper
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Building
  - gcc=16
  - gxx=16
  - binutils
  - cmake>=4.4
  - ninja
  - ccache
  # The library and its tests
  - libabseil
  - xxhash
  - fmt
  - zstd
  - doctest
  # The zipper command
  - libarrow>=25
  - libparquet
  - orc
  - cli11
  - rapidjson
  - libiconv
  - openssl
  # Python, and the Arrow producers that the tests and the race use
  - python=3.13  # the latest that all of these are built for
  - numpy
  - pyarrow
  - pandas
  - polars
  - python-duckdb
  - pytest
  # zipper.spark
  - pyspark=4.1
  - openjdk=21
  # The wheel
  - pip
  - scikit-build-core>=1
  - auditwheel
  - patchelf
  # Linters, pinned because each release formats or warns a little differently
  - clang-format=22
  - clang-tools=22
  - clang-22  # for its built-in headers, which clang-tidy needs
  - ruff=0.16
  - mypy=1.20
