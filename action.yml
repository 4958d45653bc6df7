name: clawsweep
description: Review a pull request or a push, show each finding on its line, and gate it.
branding:
  icon: search
  color: orange

inputs:
  provider:
    description: Who answers, such as openai. Give its key in the step's env. The default is the config file's.
  model:
    description: The provider's model.
  fail-on:
    description: Fail for an open finding at or above this severity (critical, high, medium or low).
  comment:
    description: Set to true to post a review on the pull request. Needs the pull-requests write permission.
    default: "false"
  output:
    description: A file for the report. Its extension chooses the format.
  upload-sarif:
    description: Set to true to send the output, a .sarif file, to code scanning. Needs the security-events write permission.
    default: "false"
  shard:
    description: Review this part of the whole repository, written as I/N.
  merge:
    description: Review nothing, and merge the shards in this folder.
  args:
    description: More flags, separated by white space.
  working-directory:
    description: The checkout.
    default: .
  github-token:
    description: The token that reads the pull request and posts the review.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.11"
        update-environment: false

    # Outside the checkout, where a pull request's own pip.py or venv.py would be imported.
    - id: install
      name: Install clawsweep
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv clawsweep-venv
        bin=$PWD/clawsweep-venv/bin
        [ -d "$bin" ] || bin=$PWD/clawsweep-venv/Scripts
        "$bin/python" -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "bin=$bin" >> "$GITHUB_OUTPUT"
        cache=$("$bin/python" -c 'from clawsweep.state.cache import cache_folder; print(cache_folder(), end="")')
        echo "cache=$cache" >> "$GITHUB_OUTPUT"

    # A key is written only once, so each run saves under its own and restores the newest.
    - id: cache
      if: inputs.merge == ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.install.outputs.cache }}
        key: clawsweep-${{ github.job }}-${{ inputs.shard }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: clawsweep-${{ github.job }}-${{ inputs.shard }}-

    - name: Review
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BIN: ${{ steps.install.outputs.bin }}
        PROVIDER: ${{ inputs.provider }}
        MODEL: ${{ inputs.model }}
        FAIL_ON: ${{ inputs.fail-on }}
        COMMENT: ${{ inputs.comment }}
        OUTPUT: ${{ inputs.output }}
        UPLOAD: ${{ inputs.upload-sarif }}
        SHARD: ${{ inputs.shard }}
        MERGE: ${{ inputs.merge }}
        ARGS: ${{ inputs.args }}
        GITHUB_TOKEN: ${{ inputs.github-token }}
      run: |
        [ "$UPLOAD" != true ] || rm -f -- "$OUTPUT" # a file that the change brought must not pass for the report
        if [ -n "$MERGE" ]; then words=(merge "$MERGE"); else words=(ci); fi
        [ -z "$PROVIDER" ] || words+=(--provider "$PROVIDER")
        [ -z "$MODEL" ] || words+=(--model "$MODEL")
        [ -z "$FAIL_ON" ] || words+=(--fail-on "$FAIL_ON")
        [ -z "$OUTPUT" ] || words+=(--output "$OUTPUT")
        [ -z "$SHARD" ] || words+=(--shard "$SHARD")
        case "$COMMENT" in
          true) words+=(--comment) ;;
          false | "") ;;
          *) echo "error: the comment input must be true or false" >&2; exit 2 ;;
        esac
        read -r -d '' -a more <<< "$ARGS" || true
        "$BIN/clawsweep" "${words[@]}" "${more[@]}"

    # GitHub refuses an unsuccessful run, and calling it successful would close the alerts that it did not reach.
    - id: sarif
      name: Check the SARIF report
      if: ${{ !cancelled() && inputs.upload-sarif == 'true' }}
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BIN: ${{ steps.install.outputs.bin }}
        OUTPUT: ${{ inputs.output }}
      run: |
        case "$OUTPUT" in
          *.sarif | *.sarif.json) ;;
          *) echo "error: upload-sarif needs an output input that ends in .sarif" >&2; exit 2 ;;
        esac
        complete='import json, os, sys
        with open(sys.argv[1], "rb") as file:
            [run] = json.load(file)["runs"][0]["invocations"]
        assert run["executionSuccessful"]
        # An upload closes the alerts of its branch and category that it lacks, so a change must not replace an audit.
        apart = run["properties"]["review"]["baseSha"] and os.environ.get("GITHUB_EVENT_NAME") != "pull_request"
        print(f"file={os.path.abspath(sys.argv[1])}")
        print("category=clawsweep-changes" if apart else "category=clawsweep")'
        "$BIN/python" -I -c "$complete" "$OUTPUT" >> "$GITHUB_OUTPUT" 2> /dev/null ||
          echo "::warning title=clawsweep::The review is incomplete, so its SARIF report was not uploaded: that would close alerts that still hold."

    - if: ${{ !cancelled() && steps.sarif.outputs.file != '' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.sarif.outputs.file }}
        category: ${{ steps.sarif.outputs.category }}${{ inputs.shard }}/${{ inputs.working-directory }}
        token: ${{ inputs.github-token }}

    # Also after a failed gate or a cancelled job, which is when another push is sure to follow.
    - if: always() && steps.cache.outputs.cache-primary-key != ''
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.install.outputs.cache }}
        key: ${{ steps.cache.outputs.cache-primary-key }}
