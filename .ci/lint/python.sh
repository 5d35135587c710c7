#!/usr/bin/env bash
# Lints and type-checks all Python source, with the tools of .ci/setup/python.sh.
for check in "ruff check --no-cache --extend-select ANN,B,I,UP" "ruff format --no-cache --check --line-length 120" "mypy --strict --cache-dir .ci/tools/mypy"; do
  # shellcheck disable=SC2086 # each check is a command with its flags
  git ls-files -z '*.py' | xargs -0 .ci/tools/python/bin/python -m $check || exit 1
done
