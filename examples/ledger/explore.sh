#!/bin/sh
# The README's first command, to be run in this folder. It finds the bug in ledger.py.
mini-broker explore --values orders=orders.jsonl --until drained:ledger --max-failures 1 \
    --verify 'sort -u "$MINI_BROKER_RUN_DIR/ledger" | diff orders.jsonl -' -- python3 ledger.py
