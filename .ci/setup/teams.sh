#!/usr/bin/env bash
# Microsoft's packages that validate our cards and the app manifest.
export TRIALBOT_TEST_TEAMS_TOOLS="$PWD/.ci/tools/teams"
npm install --silent --no-audit --no-fund --ignore-scripts --save-exact --prefix "$TRIALBOT_TEST_TEAMS_TOOLS" \
  adaptivecards@3.0.6 jsdom@24.1.3 @microsoft/app-manifest@1.1.2 fs-extra@11.3.0 # app-manifest needs it, and does not say so
