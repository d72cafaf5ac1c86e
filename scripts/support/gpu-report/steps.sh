# shellcheck shell=bash disable=SC2034,SC2154 # It shares variables with scripts/gpu-report.
# Runs commands within a stage's time, remembers how they ended, and writes the report.
#
# $records/STAGE/ has the list `order`, and for each step NAME.command, NAME.log and NAME.result.

readonly grace_seconds=5 # From asking a command to stop, to killing it.

seconds_left() { echo $((stage_end - SECONDS - grace_seconds)); }

begin_stage() {
  stage=$1
  caveat=""
  stage_end=$((SECONDS + stage_seconds))
  mkdir -p "$records/$stage"
  : >"$records/$stage/order"
}

show_command() { echo "${*@Q}" | sed -E "s|'([[:alnum:]_./=,:+-]+)'|\1|g; s|$root/||g"; }

# has_passed NAME COMMAND...
has_passed() {
  local file=$records/$stage/$1
  grep -qs '^passed.* s$' "$file.result" && [[ $(<"$file.command") == "$(show_command "${@:2}")" ]]
}

record() {
  echo "$2" >"$records/$stage/$1.result"
  say "$stage: $1: $2"
  [[ $2 == passed* || $2 == skipped* ]] || all_passed=false
  write_report
}

# leave_out NAME VERDICT
leave_out() {
  echo "$1" >>"$records/$stage/order"
  rm -f "$records/$stage/$1".*
  record "$1" "$2"
}

# always_step NAME PERCENT COMMAND...: it may take that share of a stage's time, if so much is left.
always_step() {
  local name=$1 limit=$((stage_seconds * $2 / 100)) file=$records/$stage/$1 start=$SECONDS code=0
  shift 2
  ((limit <= $(seconds_left))) || limit=$(seconds_left)
  if ((limit < 1)); then
    leave_out "$name" "not reached in the stage's time"
    return 1
  fi
  echo "$name" >>"$records/$stage/order"
  show_command "$@" >"$file.command"
  if $is_dry && [[ $stage != configure ]]; then
    record "$name" "skipped: this is a dry run"
    return
  fi
  echo interrupted >"$file.result"
  write_report
  timeout --kill-after="$grace_seconds" "$limit" "$@" </dev/null >"$file.log" 2>&1 &
  running=$!
  wait "$running" || code=$?
  running=""

  local took=$((SECONDS - start))
  if ((code == 0)); then
    record "$name" "passed in $took s$caveat"
  elif ((took >= limit)); then
    record "$name" "stopped at its limit of $limit s"
  else
    record "$name" "FAILED with code $code after $took s"
  fi
  ((code == 0))
}

# As always_step, unless the same sources and options have passed it already.
step() {
  if has_passed "$1" "${@:3}"; then
    echo "$1" >>"$records/$stage/order"
    say "$stage: $1: passed before"
  else
    always_step "$@"
  fi
}

# The step is in a process group of its own, which an interrupt from the terminal does not reach.
stop_running_step() {
  [[ -z ${running:-} ]] || kill "$running"
  exit 130
}

# each_step FUNCTION: calls it with the stage, the name and the files' stem of every recorded step.
each_step() {
  local each name
  for each in configure "${every_stage[@]}"; do
    [[ -f $records/$each/order ]] || continue
    while read -r name; do "$1" "$each" "$name" "$records/$each/$name"; done <"$records/$each/order"
  done
}

print_summary_row() { echo "| $1 | $2 | $(<"$3.result") |"; }

# A build that passed says nothing new, and one that failed says why in the middle of its log.
print_details() {
  [[ -f $3.command ]] || return 0
  printf '\n### %s: %s\n\n%s\n\n```text\n$ %s\n' "$1" "$2" "$(<"$3.result")" "$(<"$3.command")"
  if [[ ! -f $3.log ]]; then
    :
  elif [[ $2 == build* ]]; then
    grep -m 30 -E 'FAILED|error' "$3.log" | cut -c 1-300 || true
  elif [[ $1 == configure ]] && grep -q '^passed' "$3.result"; then
    sed -n '/; fetching /d; s/^-- pivlet: //p' "$3.log" # They come from the prepared folder.
  else
    tail -n 400 "$3.log" | cut -c 1-300
  fi
  echo '```'
}

print_whole_log() {
  [[ ! -f $3.log ]] || { echo "==== $1: $2" && tail -c 500000 "$3.log"; }
}

write_report() {
  {
    echo "# pivlet on a GPU"
    if $on_simulator; then
      printf '\n**This is a rehearsal on the simulator. No figure in it is a timing.**\n'
    fi
    printf '\n%s\n\n## Steps\n\n| stage | step | result |\n|---|---|---|\n' "$machine"
    each_step print_summary_row
    printf '\n## Commands and results\n'
    each_step print_details
  } >"$output/report.md"
  each_step print_whole_log >"$output/log.txt"
  local tables=("$records"/*/*.csv)
  [[ ! -f ${tables[0]} ]] || awk 'NR == 1 || FNR > 1' "${tables[@]}" >"$output/figures.csv"
}
