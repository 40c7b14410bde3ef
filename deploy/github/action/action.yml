name: opcritic
description: Review a pull request from git objects, without checking it out or running any of it.

inputs:
  token:
    description: Reads the repository and posts the comments.
    default: ${{ github.token }}
  fail-on:
    description: Fail the step on a finding this severe or worse (P0 to P3). By default no finding fails it.
    default: ""

runs:
  using: composite
  steps:
    - uses: actions/setup-python@v6
      id: python
      with:
        python-version: "3.12"
        update-environment: false

    # -I and the working directory keep Python from importing anything that an earlier step checked out.
    - name: Install
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        SOURCE: ${{ github.action_path }}/../../..
      run: |
        "$PYTHON" -I -m venv opcritic
        opcritic/bin/pip install --quiet --constraint "$SOURCE/constraints.txt" "$SOURCE"

    - name: Review
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        OPCRITIC_GITHUB_URL: ${{ github.server_url }}
        OPCRITIC_GITHUB_TOKEN: ${{ inputs.token }}
        NUMBER: ${{ github.event.pull_request.number || github.event.issue.number }}
        FAIL_ON: ${{ inputs.fail-on }}
        # For a fork or for Dependabot, these events give a token that cannot post.
        READ_ONLY: >-
          ${{ github.event_name != 'issue_comment' && github.event_name != 'pull_request_target'
          && (github.event.pull_request.head.repo.full_name != github.repository || github.actor == 'dependabot[bot]') }}
      run: |
        options=(--format markdown)
        [ "$READ_ONLY" = true ] || options+=(--post)
        [ -z "$FAIL_ON" ] || options+=(--fail-on "$FAIL_ON")
        opcritic/bin/opcritic review "$OPCRITIC_GITHUB_URL/$GITHUB_REPOSITORY/pull/$NUMBER" "${options[@]}" >> "$GITHUB_STEP_SUMMARY"
