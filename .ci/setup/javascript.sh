#!/usr/bin/env bash
# ESLint and TypeScript for .ci/lint/javascript.sh, and the browser in which the demo page is tested.
command -v chromium >/dev/null || apt-get install -y -qq -o DPkg::Lock::Timeout=300 chromium fonts-dejavu-core
npm install --silent --no-audit --no-fund --ignore-scripts --save-exact --prefix .ci/tools/javascript \
  eslint@10.17.0 @eslint/js@10.0.1 globals@17.15.1 typescript@7.1.2 @types/node@20.19.0
