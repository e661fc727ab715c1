# Scores every pull request against the newest run of main, and posts the report. Copy it to .github/workflows/.
# It needs the secret EVALSVC_API_KEY and two variables: EVALSVC_URL, and EVALSVC_PACKAGE (a wheel's or a git URL).
name: evalsvc

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read
  pull-requests: write

jobs:
  evaluate:
    # GitHub gives no secrets to a pull request from a fork.
    if: github.event_name == 'push' || github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      - name: Install evalsvc
        env:
          EVALSVC_PACKAGE: ${{ vars.EVALSVC_PACKAGE }}
        run: pipx install "$EVALSVC_PACKAGE"

      # Replace this with whatever has your app answer its test questions.
      - name: Answer the questions
        run: python answer_questions.py > answers.jsonl

      - name: Score and compare
        env:
          EVALSVC_URL: ${{ vars.EVALSVC_URL }}
          EVALSVC_API_KEY: ${{ secrets.EVALSVC_API_KEY }}
        run: |
          : "${EVALSVC_URL:?Set this variable, or every run would look like the first.}"
          # Before scoring, or a run of main would find itself. Status 3 says that there is none yet.
          baseline=$(evalsvc latest --param branch=main) || [ $? -eq 3 ]

          # On a pull request the ref's name is NUMBER/merge, so only main's own runs become baselines.
          evalsvc eval answers.jsonl --param "branch=$GITHUB_REF_NAME" --param "commit=$GITHUB_SHA" \
            --out result.json --format markdown > report.md

          if [ -z "$baseline" ]; then
            printf '\nNothing was compared, because main has no run yet.\n' >> report.md
          else
            # Add --by COLUMN to test each category too, or use --tolerance 0.05 to fail when in doubt.
            evalsvc compare "$baseline" "$(jq -r .eval_uid result.json)" \
              --fail-on-regression --format markdown > report.md
          fi

      - name: Post the report
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.pull_request.number }}
        run: |
          # An earlier comment must not go on saying that all is well.
          [ -s report.md ] || echo "## ❌ The evaluation did not finish. See the workflow's log." > report.md
          cat report.md >> "$GITHUB_STEP_SUMMARY"
          if [ -n "$PULL_REQUEST" ]; then
            gh pr comment "$PULL_REQUEST" --body-file report.md --edit-last --create-if-none
          fi
