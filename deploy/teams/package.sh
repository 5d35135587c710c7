#!/bin/sh
# Writes the app package for Teams: package.sh APP_ID SITE [FILE]
set -eu
if ! printf '%s %s' "${1-}" "${2-}" | grep -Eqx '[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12} https://[A-Za-z0-9./:_~%-]+'; then
  echo "usage: $0 APP_ID SITE [FILE], with the Microsoft App ID and an https:// page of yours that users can turn to" >&2
  exit 1
fi
here=$(dirname "$0") out=${3-trialbot-teams.zip} work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
sed -e "s|TEAMS_APP_ID|$1|g" -e "s|https://TRIALBOT_SITE|$2|g" "$here/manifest.json" >"$work/manifest.json"
zip -qj "$work/package.zip" "$work/manifest.json" "$here/color.png" "$here/outline.png"
mv "$work/package.zip" "$out"
echo "wrote $out"
