#!/usr/bin/env bash
# The sentence encoder, for the tests that compare it with the Python library and retrieve with it.
export TRIALBOT_TEST_ENCODER="$PWD/.ci/tools/all-MiniLM-L6-v2"
mkdir -p "$TRIALBOT_TEST_ENCODER"
while read -r sum file; do
  if ! sha256sum --check --status <<<"$sum $TRIALBOT_TEST_ENCODER/$file" 2>/dev/null; then
    curl -fsSL --retry 3 -o "$TRIALBOT_TEST_ENCODER/$file" \
      "https://huggingface.co/sentence-transformers/all-MiniLM-L6-v2/resolve/main/$file"
    sha256sum --check --quiet <<<"$sum $TRIALBOT_TEST_ENCODER/$file"
  fi
done <<'FILES'
07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3 vocab.txt
53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db model.safetensors
FILES
