# Add to .gitlab-ci.yml, with the account that hosts clawsweep for OWNER.
# Set OPENAI_API_KEY and, for --comment, GITLAB_TOKEN as masked CI/CD variables.
clawsweep:
  image: python:3.11
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    # GitLab compares a merge request's report with the latest one on its target branch.
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    CLAWPATCH_PROVIDER: openai
    XDG_CACHE_HOME: $CI_PROJECT_DIR/.clawsweep-cache
  cache:
    key: clawsweep-$CI_COMMIT_REF_SLUG
    paths: [.clawsweep-cache/clawsweep]
    when: always
  before_script:
    - pip install --quiet --no-cache-dir git+https://github.com/OWNER/clawsweep
  script:
    # GitLab caches only inside the checkout, where a commit could bring answers of its own.
    - test -z "$(git ls-files .clawsweep-cache)"
    - clawsweep ci --fail-on high --comment --output gl-code-quality-report.json
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
