# Copy this to .github/workflows/ in your service's repository. It expects there the features, and
# a pact folder called contracts. Set the variable MINI_BROKER_URL to mini-broker's git URL.
name: kafka
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
env:
  PYTHONPATH: .

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install mini-broker
        env:
          MINI_BROKER_URL: ${{ vars.MINI_BROKER_URL }}
        run: |
          sudo apt-get update
          sudo apt-get install -y pkg-config libboost-dev libfmt-dev nlohmann-json3-dev libssl-dev \
            zlib1g-dev libsnappy-dev liblz4-dev libzstd-dev libisal-dev libre2-dev libpcre2-dev \
            libcli11-dev libsqlite3-dev
          pip install "mini-broker[behave,real] @ git+$MINI_BROKER_URL"

      - name: Run the features
        run: behave

      - name: Run the features on staging
        if: github.event_name == 'push'
        env:
          MINI_BROKER_REAL_BOOTSTRAP: ${{ secrets.STAGING_BOOTSTRAP }}
          MINI_BROKER_REAL_PRODUCE: "1"
          MINI_BROKER_ARTIFACTS: artifacts/staging
        run: behave --tags="not @faults"

      - name: Upload the snapshots and timelines
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: partition-snapshot
          path: artifacts/
          if-no-files-found: error

      - name: Can I deploy?
        run: |
          mini-broker contract publish --folder contracts --pact pacts/*.json --version "$GITHUB_SHA"
          mini-broker contract can-i-deploy --folder contracts --application order-svc \
            --version "$GITHUB_SHA" --environment production
