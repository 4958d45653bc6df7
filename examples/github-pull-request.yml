# Save as .github/workflows/clawsweep.yml, with the account that hosts clawsweep for OWNER.
name: clawsweep

on:
  pull_request:
  merge_group:

permissions:
  contents: write # to resolve the threads of fixed findings; `read` does for the rest
  pull-requests: write

concurrency:
  group: clawsweep-${{ github.ref }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: OWNER/clawsweep@main
        with:
          provider: openai
          fail-on: high
          comment: true
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
