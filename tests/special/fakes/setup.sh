#!/bin/sh
# Stands in for the pack mode of gstack's `setup`, refusals included.
# SETUP_FAULT=<flag>:<fail|hang|no-marker> makes one of its two steps go wrong half-way.
set -eu
step=$1 render=$2 shared=$4
echo "$PWD $*" >>"$HOME/setup.log"

refuse() {
  echo "setup: $1" >&2
  exit "$2"
}

for path in "$render" "$shared"; do
  case $path in
    "$PWD"/* | [!/]* | *[!A-Za-z0-9_.@+/-]*) refuse "unusable path $path" 2 ;;
  esac
done
[ -d "$shared" ] || refuse "the host did not create $shared" 2
command -v bun >/dev/null || refuse "bun is required" 1

maybe_go_wrong() {
  case ${SETUP_FAULT-} in
    "$step:fail")
      line=1
      while [ $line -le 30 ]; do echo "complaint $line." >&2 && line=$((line + 1)); done
      exit 1
      ;;
    "$step:hang")
      # The test reads this FIFO, which ends only when the background process does.
      sleep 600 >"$HOME/witness" &
      wait
      ;;
    "$step:no-marker") exit 0 ;;
  esac
}

case "$step $3" in
  "--pack-root --pack-state-root")
    [ -z "$(ls -A "$render" 2>/dev/null)" ] || refuse "$render is not empty" 2
    cp -R . "$render"
    rm -rf "$render/.github" "$render/node_modules" "$render/test"
    maybe_go_wrong
    for skill in */SKILL.md; do
      sed "s|@RENDER@|$render|g; s|@STATE@|$shared|g" "$skill" >"$render/$skill"
    done
    [ -e "$shared/config.yaml" ] || echo "telemetry: off" >"$shared/config.yaml"
    echo "$shared" >"$render/.gstack-pack-state-root"
    echo "{\"packMode\":1,\"stateRoot\":\"$shared\",\"version\":\"1\"}" >"$render/.gstack-pack.json"
    ;;
  "--pack-browser --pack-browser-cache")
    [ -f "$render/.gstack-pack.json" ] || refuse "$render is not a render" 2
    [ "$(bun --version)" != 1.2.0 ] || refuse "bun 1.3.3 or newer is required" 1
    mkdir -p "$render/node_modules/playwright" "$shared/bun-cache"
    maybe_go_wrong
    for binary in browse/dist/browse browse/dist/find-browse design/dist/design make-pdf/dist/pdf \
      bin/gstack-global-discover; do
      mkdir -p "$render/${binary%/*}"
      echo "#!/bin/sh" >"$render/$binary"
      chmod +x "$render/$binary"
    done
    mkdir -p "$shared/playwright/chromium" "$shared/xdg-cache"
    echo "$shared/playwright" >"$render/.gstack-pack-browsers-path"
    echo "{\"packBrowser\":1,\"browsersPath\":\"$shared/playwright\",\"version\":\"1\"}" \
      >"$render/.gstack-pack-browser.json"
    ;;
  *) refuse "unknown options" 2 ;;
esac
