{# Values arrive checked and quoted. An expression of GitHub's, with its dollar sign, is plain text here. #}
name: {{ name }}

on:
{% if entries %}
  schedule:
  {% for entry in entries %}
    - cron: "{{ entry.cron }}"
    {% if zone %}
      timezone: {{ zone }}
    {% endif %}
  {% endfor %}
{% endif %}
{% for kind, types in events | items %}
  {{ kind }}:
  {% if types %}
    types: [{{ types | join(", ") }}]
  {% endif %}
{% endfor %}
  workflow_dispatch:

permissions: {}

jobs:
{% if has_gate %}
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    outputs:
      wanted: ${{ steps.date.outputs.wanted }}
    steps:
      - id: date # A run may start hours late, so this tests the date on which it was due.
        env:
          ENTRY: ${{ github.event.schedule }}
        run: |
  {% if zone %}
          test -f /usr/share/zoneinfo/{{ zone }}
  {% endif %}
          now=$(TZ={{ zone or "UTC" }} date '+%F %R')
          due() { today=$(date -ud "$1 minutes $now" +%F){% for line in date_variables %}; {{ line }}{% endfor %}; }
          case $ENTRY in
  {% for entry in entries if entry.gate %}
            "{{ entry.cron }}") due {{ entry.gate.minutes }}; wanted=$(( {{ entry.gate.test }} )) ;;
  {% endfor %}
            *) wanted=1 ;;
          esac
          echo "wanted=$wanted" >> "$GITHUB_OUTPUT"

{% endif %}
  routine:
{% if has_gate %}
    needs: gate
{% endif %}
{% if has_gate or conditions %}
    if: >-
  {% for condition in (["needs.gate.outputs.wanted == '1'"] if has_gate else []) + conditions %}
      {{ "" if loop.first else "&& " }}{{ condition }}
  {% endfor %}
{% endif %}
    runs-on: ubuntu-latest
    timeout-minutes: {{ timeout }}
    concurrency: routine-{{ stem }}{% if groups %}-${{ {{ groups | join(" || ") }} }}{% endif +%}
    permissions:
{% for scope, access in permissions | items %}
      {{ scope }}: {{ access }}
{% endfor %}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Read the prompt
        id: routine-prompt
{% if subjects %}
        env:
          ACTION: ${{ github.event.action }}
  {% for variable, label, path in subjects %}
          {{ variable }}: ${{ {{ path }} }}
  {% endfor %}
          DEFAULT: refs/remotes/origin/${{ github.event.repository.default_branch }}
        run: |
          about={% for variable, label, path in subjects %}{{ "${" ~ variable ~ ":+, " ~ label ~ "$" ~ variable ~ "}" }}{% endfor +%}
  {# An event's checkout, and a pull request's base, can be any branch. #}
          from=$(git rev-parse --verify "$([ "$about" ] && echo "$DEFAULT" || echo HEAD)")
          [ "$(git ls-tree "$from" {{ prompt_path }})" ] || { echo "::notice::Skipped until this routine is on the default branch."; exit; }
  {# Claude's action does the same for its own files. #}
  {% if agent == "codex" %}
          git diff -z --name-only --no-renames "$from" -- ':(glob)**/AGENTS*.md' .agents .codex | xargs -0r git --literal-pathspecs restore --source="$from" --
  {% endif %}
          prompt=$(git show "$from:{{ prompt_path }}")
          prompt+=${about:+$'\n\n'"The GitHub event $GITHUB_EVENT_NAME${ACTION:+.$ACTION} started this run. It is about ${about#, }."}
{% else %}
        run: |
          prompt=$(cat {{ prompt_path }})
{% endif %}
          end=$(cat /proc/sys/kernel/random/uuid)
          printf 'text<<%s\n%s\n%s\n' "$end" "$prompt" "$end" >> "$GITHUB_OUTPUT"
{% for line in setup %}
      {{ line }}
{% endfor %}
{% if agent == "codex" and has_network %}
      - name: Let Codex's commands use the network
        run: mkdir -p "$RUNNER_TEMP/codex" && echo 'sandbox_workspace_write.network_access = true' > "$RUNNER_TEMP/codex/config.toml"
{% endif %}
      - uses: {{ action }}
        id: routine-agent
{% if subjects %}
        if: steps.routine-prompt.outputs.text != ''
{% endif %}
{% set needs_token = agent == "codex" and has_network and "GH_TOKEN" not in secrets %}
{% if secrets or needs_token %}
        env:
  {% if needs_token %}
          GH_TOKEN: ${{ github.token }}
  {% endif %}
  {% for secret in secrets %}
          {{ secret }}: ${{ secrets.{{ secret }} }}
  {% endfor %}
{% endif %}
        with:
          prompt: ${{ steps.routine-prompt.outputs.text }}
{% for input, value in inputs | items %}
          {{ input }}: {{ value }}
{% endfor %}
{% if agent == "claude" %}
          anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }}
          claude_code_oauth_token: ${{ secrets.CLAUDE_CODE_OAUTH_TOKEN }}
          github_token: ${{ {{ "secrets.GH_TOKEN" if "GH_TOKEN" in secrets else "github.token" }} }}
{% else %}
          openai-api-key: ${{ secrets.OPENAI_API_KEY }}
          sandbox: workspace-write
          output-file: ${{ runner.temp }}/result.md
  {% if has_network %}
          codex-home: ${{ runner.temp }}/codex
  {% endif %}
{% endif %}
{# A scheduled run's actor is whoever last changed the schedule: perhaps a bot, or someone who has left. #}
{% if entries %}
          {{ "allowed_bots" if agent == "claude" else "allow-users" }}: ${{ github.event_name == 'schedule' && github.actor || '' }}
{% endif %}
      - name: Show the result
{% if agent == "claude" %}
        if: ${{ !cancelled() && steps.routine-agent.outputs.execution_file }}
        env:
          MESSAGES: ${{ steps.routine-agent.outputs.execution_file }}
        run: jq -r 'map(select(.type == "result")) | last | .result // .subtype // empty' "$MESSAGES" >> "$GITHUB_STEP_SUMMARY"
{% else %}
        run: test ! -f "$RUNNER_TEMP/result.md" || cat "$RUNNER_TEMP/result.md" >> "$GITHUB_STEP_SUMMARY"
{% endif %}
