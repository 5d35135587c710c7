#!/usr/bin/env bash
# An independent renderer of Block Kit, for screenshots of what Slack's users see.
export TRIALBOT_TEST_SLACK_RENDERER="$PWD/.ci/tools/slack-renderer"
npm install --silent --no-audit --no-fund --ignore-scripts --save-exact --prefix "$TRIALBOT_TEST_SLACK_RENDERER" \
  slack-blocks-to-jsx@1.1.1 react@19.3.1 react-dom@19.3.1
