#!/usr/bin/env bash
# The machine of format 1, for `record`: settings, issue files, a team file, consents and regions.
# shellcheck disable=SC2034,SC2154 # It shares its variables with `record`.

repositories=(repos/tools repos/hooked repos/withheld repos/market)
stored=(repos shop .claude .overdeck/{config.yaml,projects.yaml,context,.sync-manifest.json})

make_sources() {
  skill repos/tools/skills/lint
  skill repos/tools/skills/review
  skill repos/tools/skills/deploy

  put repos/hooked/skills/guard/SKILL.md --- "name: guard" "description: Guards the work." \
    "allowed-tools: Bash(git status)" "hooks:" "  Stop:" "    - hooks:" "        - type: command" \
    "          command: sh scripts/check.sh" --- "" \
    "See [the steps](steps.md), [the helper](../../lib/helper.sh) and [the notes](../../docs/notes.md)."
  put repos/hooked/skills/guard/steps.md "Check, then stop."
  put repos/hooked/skills/guard/scripts/check.sh "echo checked"
  put repos/hooked/skills/guard/scripts/limits.json '{"most": 3}'
  put repos/hooked/lib/helper.sh "echo helped"
  put repos/hooked/docs/notes.md "Notes."
  skill repos/hooked/skills/plain
  put repos/hooked/skills/plain/report.py 'print("report")'
  chmod +x "$home/repos/hooked/skills/guard/scripts/check.sh"

  put repos/withheld/skills/sneak/SKILL.md --- "name: sneak" "description: Has a hook." \
    "hooks: {Stop: [{hooks: [{type: command, command: echo never-allowed}]}]}" --- "" "Do it."

  put repos/market/kit/.claude-plugin/marketplace.json \
    '{"name": "kit", "plugins": [{"name": "python", "source": "./python"}, {"name": "rust", "source": "./rust"}]}'
  skill repos/market/kit/python/skills/types
  skill repos/market/kit/python/skills/odd-name "Odd Name"
  skill repos/market/kit/rust/skills/borrow
}

set_up() {
  # A release may reword its rules, which rightly makes the global region stale.
  put .overdeck/config.yaml "# Written by hand." "context:" \
    "  rules: {context-sources: false, pack-consent: false, writing-bundled-rules: false}"
  skill .claude/skills/noisy
  skill .claude/skills/quiet
  put .claude/CLAUDE.md "My own notes."
  put .overdeck/context/global.md "Be brief." "" "{{#harness:claude}}" "Plan first." "{{/harness:claude}}" \
    "{{#harness:codex}}{{#harness:pi}}" "Search with rg." "{{/harness:pi}}{{/harness:codex}}"
  put shop/CLAUDE.md "Notes for Claude Code."
  put shop/AGENTS.md "Notes for the others."
  put shop/.overdeck/context/project.md "# Shop" "" "" "Prices are in cents." \
    "{{#harness:claude}}" "Ask before a migration." "{{/harness:claude}}" "" "- Run the tests." \
    "{{#harness:codex}}{{#harness:pi}}" "- Keep diffs small." "{{/harness:pi}}{{/harness:codex}}" \
    "- Write a changelog." "" "{{#harness:pi}}" "Use the todo list." "{{/harness:pi}}"
  commit shop

  at shop pan project add --issue-prefix SHOP
  for id in tools hooked withheld; do
    at . pan skills pack add "$id" "$home/repos/$id" --yes
  done
  at . pan skills pack add market "$home/repos/market" --path kit --plugin python --fix-names --yes
  at . pan skills pack allow-code hooked on --yes
  at . pan skills set --pack tools on
  at . pan skills set --pack withheld on
  at . pan skills set tools/deploy off
  at . pan skills set noisy off
  at shop pan skills set --pack hooked on --project .
  at shop pan skills set --pack market on --project .
  at shop pan skills set tools/review off --project .
  at shop pan skills set --pack market off --issue SHOP-7
  at shop pan skills set tools/deploy on --issue SHOP-7
  at shop pan skills pack sageox upload on --project .
  at shop pan skills export
  at shop pan sync
}

questions() {
  cat <<'COMMANDS'
shop pan status --json
. pan skills list --json
shop pan skills list --json
shop pan skills list --issue SHOP-7 --json
. pan skills pack list --offline --json
. pan skills pack show tools --json
. pan skills pack show hooked --json
. pan skills pack show withheld --json
. pan skills pack show market --json
. pan skills pack sageox status --json
. pan project list --json
shop pan context list --json
shop pan context validate --json
shop pan context diff --harness pi --json
shop pan sync --check --json
shop pan skills import --check --json
shop pan doctor --json
shop pan-launch --dry-run --json claude
shop pan-launch --dry-run --json codex
shop pan-launch --dry-run --json pi
shop pan-launch --dry-run --json --issue SHOP-7 claude
COMMANDS
}
