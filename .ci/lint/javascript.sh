#!/usr/bin/env bash
# Lints and type-checks all JavaScript, with the tools of .ci/setup/javascript.sh.
modules=.ci/tools/javascript/node_modules
for check in "eslint --max-warnings 0 --config .ci/lint/eslint.config.mjs" \
  "tsc --allowJs --checkJs --noEmit --strict --skipLibCheck --target es2023 --module preserve --moduleDetection force --typeRoots $modules/@types --types node .ci/lint/tools.d.ts"; do
  # shellcheck disable=SC2086 # each check is a command with its flags
  git ls-files -z '*.js' '*.mjs' | xargs -0 $modules/.bin/$check || exit 1
done
