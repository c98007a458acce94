# shellcheck shell=bash
# Command lines that b9aa1cc took, each after its exit status. Frozen: if one fails, so does a
# user's script. `json` also names the output, whose fields are in fields.txt.

cp tests/fixtures/v1/* .
sed s/tea/steam/ steps.dot >changed.dot
echo '{"actions": ["fill"]}' >weak.jsonl
echo '{"actions": ["fill"], "outcomes": ["refused"]}' >>weak.jsonl

exits 0 --version
exits 0 help assess
for shell in bash elvish fish powershell zsh; do exits 0 completions "$shell"; done
# Aliases, which the help does not list.
exits 0 --all --help
exits 0 infer --input-format flexfringe --help

json 0 examples -p pac-examples --test small door
json 0 harness -p pac-harness-example suite::
json 0 story -p pac-story
json 0 recorded -p recorded-shapes --test driver
gated=(-p recorded-shapes --test gated)
json 0 list "${gated[@]}" --list
json 0 gate "${gated[@]}" --min-bcr 0.95 --suite-delta 0.05 --min-transition-coverage 0.1 --ratchet
json 1 weak "${gated[@]}" --min-suite-bcr 0.99
json 1 fault "${gated[@]}" --include-ignored --exact fuse
json 0 report-only "${gated[@]}" --include-ignored fuse --report-only
json 0 accept accept "${gated[@]}"
json 0 suggest suggest "${gated[@]}" --limit 1
exits 0 replay "${gated[@]}" fuse true false
exits 1 replay "${gated[@]}" fuse true true
exits 2 -p absent
exits 3 "${gated[@]}" absent
exits 0 "${gated[@]}" --partition 1/2 --results-dir results --run-id 7
json 1 missing-shard report results
exits 0 "${gated[@]}" --partition count:2/2 --results-dir results --run-id 7
json 0 report report results --run-id 7
exits 0 "${gated[@]}" --partition hash:1/1 --seed random --list

kettle=(assess --model steps.dot)
json 0 adequate "${kettle[@]}" --snapshot steps.snapshot --save-model learned.json
json 1 inadequate "${kettle[@]}" --max-states 2
json 1 inconclusive "${kettle[@]}" --min-states 4
json 1 changed assess --model changed.dot --snapshot steps.snapshot
json 0 trials "${kettle[@]}" --trials 2 --max-len 20 --learner active
json 0 cache "${kettle[@]}" --cache new.cache
json 0 suite "${kettle[@]}" --suite kettle.jsonl --baseline kettle.baseline
json 1 ratchet "${kettle[@]}" --suite weak.jsonl --baseline kettle.baseline
json 0 program assess --actions Begin,Commit --action Rollback --timeout 1m \
    -- python3 examples/python/transactions.py
exits 2 "${kettle[@]}" --eps 1.5

json 0 infer infer kettle.jsonl
json 0 folds infer kettle.jsonl --folds 2
json 0 scored infer kettle.jsonl --test kettle.jsonl --eps 0.9
json 1 too-few infer kettle.jsonl --test kettle.jsonl --eps 0.001
exits 2 infer absent.jsonl

json 0 equivalent diff steps.json learned.json
json 1 different diff steps.snapshot changed.dot
exits 2 diff steps.dot absent.dot

json 0 bounds bounds --max-states 19 --alphabet 3 --max-len 7 --rare-share 0.01
json 0 too-large bounds --alphabet 10 --max-len 400 --pilot 10/100
exits 2 bounds --alphabet 3
