#!/usr/bin/env bash
# The machine of format 2, for `record`: whole packs, pins, trust and worktree records, groups,
# adoptions, trials, plugin data and a team file of version 2.
# shellcheck disable=SC2034,SC2154 # It shares its variables with `record`.

repositories=(repos/{tools,suite,withheld,hooked,moved,copied,tried} blog)
stored=(repos shop blog .gitconfig .claude .agents)
stored+=(.overdeck/{config.yaml,projects.yaml,adopted.json,trust,worktrees,trials,plugin-data})

# Digests and the names of trials cover a source's address, so that must not hold the home.
hub=https://example.invalid

# A plugin with a skill, a command and an agent.
plugin() {
  local name=${1##*/}
  put "$1/.claude-plugin/plugin.json" "{\"name\": \"$name\"}"
  skill "$1/skills/$name-skill"
  put "$1/commands/$name-command.md" --- "description: A command." --- "Run it."
  put "$1/agents/$name-agent.md" --- "name: $name-agent" "description: An agent." --- "Look at it."
}

# shellcheck disable=SC2016 # The harness expands these.
hook() {
  put "$1/hooks/hooks.json" \
    '{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "sh ${CLAUDE_PLUGIN_ROOT}/hooks/start.sh"}]}]}}'
  put "$1/hooks/start.sh" "echo started ${1##*/}"
}

# A server that adds a line to its notes, and prints them.
# shellcheck disable=SC2016
server() {
  put "$1/.mcp.json" '{"mcpServers": {"notes": {"command": "sh", "args": ["${CLAUDE_PLUGIN_ROOT}/notes.sh"]}}}'
  put "$1/notes.sh" 'echo ran >>"$CLAUDE_PLUGIN_DATA/notes"' 'cat "$CLAUDE_PLUGIN_DATA/notes"'
}

marketplace() {
  put "$1/.claude-plugin/marketplace.json" \
    "$(jq -nc --arg name "${1##*/}" '{$name, plugins: [$ARGS.positional[] | {name: ., source: "./\(.)"}]}' --args "${@:2}")"
  for name in "${@:2}"; do
    plugin "$1/$name"
  done
}

# Commits one more line of a file.
revise() {
  echo "$3" >>"$home/$1/$2"
  commit "$1"
}

make_sources() {
  skill repos/tools/skills/lint
  skill repos/tools/skills/review
  skill repos/tools/skills/deploy

  marketplace repos/suite guard memory prose spare
  hook repos/suite/guard
  server repos/suite/memory
  hook repos/suite/spare

  plugin repos/withheld
  hook repos/withheld

  put repos/hooked/skills/watch/SKILL.md --- "name: watch" "description: Has a hook." \
    "hooks: {Stop: [{hooks: [{type: command, command: echo watched}]}]}" --- "" "Do it."

  marketplace repos/moved helper
  skill repos/copied/skills/format
  plugin repos/tried
  hook repos/tried

  put blog/.overdeck/packs.yaml "version: 1" "packs:" "  stranger:" "    url: $hub/stranger" "    ref: main" \
    "    commit: 0123456789abcdef0123456789abcdef01234567" "toggles:" "  packs: {stranger: true}"
}

# As Claude Code and the `skills` CLI leave them.
install_by_other_means() {
  local copy=$home/.claude/plugins/cache/moved/helper/1
  mkdir -p "$copy" "$home/.agents/skills" "$home/.claude/skills"
  cp -R "$home/repos/moved/helper/." "$copy"
  put .claude/plugins/installed_plugins.json "$(
    jq -nc --arg installPath "$copy" --arg gitCommitSha "$(at repos/moved git rev-parse HEAD)" \
      '{version: 2, plugins: {"helper@moved": [{scope: "user", $installPath, $gitCommitSha}]}}'
  )"
  put .claude/plugins/known_marketplaces.json \
    "{\"moved\": {\"source\": {\"source\": \"git\", \"url\": \"$hub/moved\"}, \"installLocation\": \"$home/repos/moved\"}}"
  put .claude/settings.json '{"enabledPlugins": {"helper@moved": true}}'

  cp -R "$home/repos/copied/skills/format" "$home/.agents/skills"
  link ../../.agents/skills/format .claude/skills/format
  put .agents/.skill-lock.json \
    "{\"skills\": {\"format\": {\"source\": \"$hub/copied\", \"sourceUrl\": \"$hub/copied\", \"sourceType\": \"git\"}}}"
}

set_up() {
  put .gitconfig "[url \"$home/repos/\"]" "insteadOf = $hub/"
  put .overdeck/config.yaml "# Written by hand." "context:" \
    "  rules: {context-sources: false, pack-consent: false, writing-bundled-rules: false}"
  put shop/README.md "A shop."
  commit shop
  at shop pan project add --issue-prefix SHOP
  at blog pan project add

  # Four commits of one pack: the global pin, one rolled back from, a project's and a checkout's.
  at . pan skills pack add tools "$hub/tools" --yes
  at . pan on tools --global
  at . pan off tools/deploy --global
  revise repos/tools skills/lint/SKILL.md "Second."
  at . pan skills pack update tools --yes
  at . pan skills pack rollback tools --yes
  revise repos/tools skills/lint/SKILL.md "Third."
  at blog pan skills pack update tools --project . --yes
  at blog pan skills import --dismiss

  # One consent for all plugins of a pack. The next commit changes code, and has none.
  at shop pan add "$hub/suite" --yes --allow-code
  revise repos/suite guard/hooks/start.sh "echo never-allowed"
  at blog pan skills pack update suite --project . --yes
  at blog pan on guard@suite
  at shop pan off spare@suite suite/prose-command
  at shop pan off memory@suite --issue SHOP-7
  at shop pan add "$hub/withheld" --yes
  at . pan skills pack add hooked "$hub/hooked" --yes
  at . pan skills pack allow-code hooked on --yes
  at shop pan on hooked tools

  at . pan group save daily tools hooked
  at . pan group save review prose@suite spare@suite tools tools/lint=off
  at shop pan skills export --group review
  commit shop

  worktree shop fix
  revise repos/tools skills/lint/SKILL.md "Fourth."
  at fix pan skills pack update tools --project . --yes
  at fix pan off guard@suite tools/review --worktree
  at shop pan on tools/deploy --worktree

  install_by_other_means
  at . pan adopt --yes

  at . pan try "$hub/tried" --yes --allow-code -- claude
  revise repos/tried hooks/start.sh "echo never-allowed"

  # The server itself writes its data, wherever the release tells it to.
  mount=$(at shop pan-launch --dry-run --json codex | jq -r .mount)
  at shop sh "$(jq -r '.mcpServers.notes.args[0]' "$mount"/plugins/memory/*/.mcp.json)"
}

questions() {
  for dir in . shop fix blog; do
    for command in "status" "skills list" "skills pack list --offline" "group list"; do
      echo "$dir pan $command --json"
    done
    echo "$dir pan-launch --dry-run --json claude"
  done
  for pack in tools suite withheld hooked; do
    echo ". pan skills pack show $pack --json"
    echo ". pan skills pack log $pack --json"
  done
  cat <<COMMANDS
blog pan skills pack show suite --json
. pan project list --json
. pan group show daily --json
shop pan group show review --json
. pan adopt --dry-run --json
shop pan skills list --issue SHOP-7 --json
shop pan skills import --check --json
shop pan-launch --dry-run --json codex
shop pan-launch --dry-run --json pi
shop pan-launch --dry-run --json --issue SHOP-7 claude
. pan-launch --dry-run --json codex
. pan-launch --dry-run --json --group daily claude
. pan-launch --dry-run --json --group review claude
. pan try $hub/tried --json -- claude
COMMANDS
}
